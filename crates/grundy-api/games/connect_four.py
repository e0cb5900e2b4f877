"""Connect Four: drop a stone in a column; four in a line wins. A full board is a draw.

Source: Howard Wexler and Ned Strongin (1974).

A player's stones are the bits of an int. Each column has a spare bit above it, so that no line wraps round.
"""

from grundy import DRAW, LOSS


def start(columns, rows):
    return columns, rows, 0, 0


def moves(columns, rows, mine, theirs):
    filled = mine | theirs
    for column in range(columns):
        bottom = 1 << column * (rows + 1)
        squares = bottom * ((1 << rows) - 1)
        lowest_free = (filled + bottom) & squares
        if lowest_free:
            yield columns, rows, theirs, mine | lowest_free


def has_four(stones, rows):
    for step in 1, rows, rows + 1, rows + 2:
        pairs = stones & (stones >> step)
        if pairs & (pairs >> 2 * step):
            return True
    return False


def ending(columns, rows, mine, theirs):
    if has_four(theirs, rows):
        return LOSS  # The other player has just made it.
    if bin(mine | theirs).count("1") == columns * rows:
        return DRAW
    return None


def legal(columns, rows) -> bool:
    return columns >= 1 and rows >= 1
