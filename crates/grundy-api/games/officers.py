"""Officers (octal 0.6): take one counter from a heap, and leave the rest as one or two heaps.

Source: Berlekamp, Conway and Guy, Winning Ways.
"""

from grundy import Sum


def moves(n):
    if n > 1:
        yield n - 1
    for part in range(1, (n + 1) // 2):
        yield Sum(part, n - 1 - part)
