"""Dawson's chess (octal 0.137), in normal play: mark a square of a row that is next to no marked one.

Source: Dawson (1935), in Ferguson, Game Theory, part I, section 4.4.
"""

from grundy import Sum


def moves(n):
    if n == 1:
        yield 0
    if n >= 2:
        yield n - 2  # At an end of the row.
    for left in range(n - 2):
        yield Sum(left, n - 3 - left)


# The rule
# Proved for every input by `grundy prove`.
def first_wins(n) -> bool:
    return n not in {0, 14, 34} and n % 34 not in {4, 8, 20, 24, 28}
