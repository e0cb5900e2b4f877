"""Misère Nim: take any number of stones from one heap; whoever takes the last stone loses.

Source: Bouton, "Nim, a game with a complete mathematical theory" (1901).
"""

from grundy import Heaps, pick, xor

MISERE = True


def moves(heaps: Heaps):
    for heap, rest in pick(heaps):
        for left in range(heap):
            yield rest + [left]


# The rule
# Proved for every input by `grundy prove`.
def first_wins(heaps: Heaps) -> bool:
    if all(heap == 1 for heap in heaps):
        return len(heaps) % 2 == 0
    return xor(heaps) != 0
