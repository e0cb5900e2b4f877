"""Dawson's Kayles (octal 0.07): knock down two pins that stand side by side.

Source: Project Euler 306.
"""

from grundy import Sum


def moves(n):
    for left in range(n - 1):
        yield Sum(left, n - 2 - left)


# The rule
# Proved for every input by `grundy prove`.
def first_wins(n) -> bool:
    return n not in {0, 1, 15, 35} and n % 34 not in {5, 9, 21, 25, 29}
