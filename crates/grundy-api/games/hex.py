"""Hex on n by n cells: claim a cell. Black joins the first and last rows, White the first and last columns.

Source: Piet Hein (1942).
"""

from grundy import LOSS, Cells, board

PLAYERS = "Black", "White"

NEIGHBOURS = (1, 0), (-1, 0), (0, 1), (0, -1), (1, -1), (-1, 1)


def start(n):
    return n, frozenset(), frozenset()


def moves(n, black: Cells, white: Cells):
    for cell in board(n, n) - black - white:
        if len(black) == len(white):
            yield n, black | {cell}, white
        else:
            yield n, black, white | {cell}


def crosses(stones, n, axis):
    todo = [cell for cell in stones if cell[axis] == 0]
    seen = set(todo)
    while todo:
        x, y = todo.pop()
        for dx, dy in NEIGHBOURS:
            cell = x + dx, y + dy
            if cell in stones and cell not in seen:
                seen.add(cell)
                todo.append(cell)
    return any(cell[axis] == n - 1 for cell in seen)


def ending(n, black: Cells, white: Cells):
    # Only the player who has just moved can have crossed.
    has_crossed = crosses(white, n, 0) if len(black) == len(white) else crosses(black, n, 1)
    return LOSS if has_crossed else None


def legal(n) -> bool:
    return n >= 1
