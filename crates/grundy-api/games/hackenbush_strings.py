"""Hackenbush strings: Left cuts a B edge and Right an R edge; all that follows it in its string falls.

Source: Berlekamp, Conway and Guy, Winning Ways.
"""

from itertools import product

from grundy import Sum


def start(strings: list[str]):
    return Sum(*strings)


def left_moves(string: str):
    for height, edge in enumerate(string):
        if edge == "B":
            yield string[:height]


def right_moves(string: str):
    for height, edge in enumerate(string):
        if edge == "R":
            yield string[:height]


def legal(strings: list[str]) -> bool:
    return all(edge in "BR" for string in strings for edge in string)


def inputs(size):
    """Size counts the edges and the gaps between strings."""
    for picture in product("BR ", repeat=size):
        strings = "".join(picture).split(" ")
        if all(strings):
            yield strings


# The rule
def worth(string: str, unit):
    """Edges count one unit each up to the first change of colour, and from there on half the last."""
    total, halving = 0, False
    for edge in string:
        halving = halving or edge != string[0]
        if halving:
            unit //= 2
        total += unit if edge == "B" else -unit
    return total


def first_wins(strings: list[str]) -> bool:
    unit = 2 ** max((len(string) for string in strings), default=0)
    return sum(worth(string, unit) for string in strings) > 0
