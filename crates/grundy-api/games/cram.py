"""Cram: lay a domino either way.

Source: Gardner, Scientific American (February 1974).
"""

from grundy import Cells, board, regions, shape


def start(rows, columns):
    return board(columns, rows)


def moves(free: Cells):
    for x, y in free:
        for other in (x + 1, y), (x, y + 1):
            if other in free:
                yield free - {(x, y), other}


def parts(free: Cells):
    for region in regions(free):
        yield shape(region, turns=True)
