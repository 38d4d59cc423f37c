"""Prints one input. `judge stress` gives a seed, and a size that grows from 1."""

import random
import sys

seed, size = int(sys.argv[1]), int(sys.argv[2])
random.seed(seed)

n = random.randint(1, size)
print(n)
print(*(random.randint(1, size) for _ in range(n)))
