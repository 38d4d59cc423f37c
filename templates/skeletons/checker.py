"""Checks an output. As it stands, it wants the answer's tokens in any order."""

import sys
from pathlib import Path

ACCEPT, REJECT = 42, 43

case = Path(sys.argv[1]).read_bytes().split()
answer = Path(sys.argv[2]).read_bytes().split()
output = sys.stdin.buffer.read().split()

if sorted(output) != sorted(answer):
    print("the tokens are not those of the answer", file=sys.stderr)
    sys.exit(REJECT)
sys.exit(ACCEPT)
