"""Cutcake: cut a piece of cake in two along its grid; Left cuts across the width, Right the height.

Source: Berlekamp, Conway and Guy, Winning Ways.
"""

from grundy import Sum


def left_moves(width, height):
    for cut in range(1, width // 2 + 1):
        yield Sum((cut, height), (width - cut, height))


def right_moves(width, height):
    for cut in range(1, height // 2 + 1):
        yield Sum((width, cut), (width, height - cut))


def legal(width, height) -> bool:
    return width >= 1 and height >= 1


# The rule
def first_wins(width, height) -> bool:
    return width.bit_length() > height.bit_length()
