"""Kayles (octal 0.77): knock down one pin of a row, or two side by side.

Source: Dudeney and Loyd, in Ferguson, Game Theory, part I, section 4.4.
"""

from grundy import Sum


def moves(n):
    for down in 1, 2:
        for left in range(n - down + 1):
            yield Sum(left, n - down - left)


# The rule
# Proved for every input by `grundy prove`.
def first_wins(n) -> bool:
    """Leave two equal rows, then copy every move."""
    return n > 0
