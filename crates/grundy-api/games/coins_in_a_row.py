"""Coins in a row: take the coin at either end; the larger total wins.

Source: LeetCode 486.
"""

from grundy import Score

SCORING = True


def moves(coins: tuple[int, ...]):
    if coins:
        yield Score(coins[0], coins[1:])
        yield Score(coins[-1], coins[:-1])
