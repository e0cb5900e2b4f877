"""Grundy's game: split a heap into two unequal heaps.

Source: Ferguson, Game Theory, part I, section 4.4.
"""

from grundy import Sum


def moves(n):
    for part in range(1, (n + 1) // 2):
        yield Sum(part, n - part)
