"""Talks to a solution. As it stands, it answers guesses at the case's number with <, > or =."""

import sys
from pathlib import Path

ACCEPT, REJECT = 42, 43
MOST_GUESSES = 30

secret = int(Path(sys.argv[1]).read_text())
for _ in range(MOST_GUESSES):
    try:
        guess = int(input())
    except (EOFError, ValueError):
        print("expected a number", file=sys.stderr)
        sys.exit(REJECT)
    print("<" if secret < guess else ">" if secret > guess else "=", flush=True)
    if guess == secret:
        sys.exit(ACCEPT)
print("too many guesses", file=sys.stderr)
sys.exit(REJECT)
