"""Subtract a square: take 1, 4, 9, ... stones.

Source: LeetCode 1510.
"""

from math import isqrt


def moves(n):
    for root in range(1, isqrt(n) + 1):
        yield n - root * root
