"""Alice and Bob, with the moves gathered in a list by loops over indices."""

from grundy import Heaps


def moves(board: Heaps):
    result = []
    for i in range(len(board)):
        new = list(board)
        new[i] -= 1
        result.append(Heaps(new))
        for j in range(i + 1, len(board)):
            new = list(board)
            new[i] += new[j]
            del new[j]
            result.append(Heaps(new))
    return result
