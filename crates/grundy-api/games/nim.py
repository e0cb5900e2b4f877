"""Nim: take any number of stones from one heap.

Source: Bouton, "Nim, a game with a complete mathematical theory" (1901).
"""

from grundy import Heaps, pick, xor


def moves(heaps: Heaps):
    for heap, rest in pick(heaps):
        for left in range(heap):
            yield rest + [left]


# The rule
# Proved for every input by `grundy prove`.
def first_wins(heaps: Heaps) -> bool:
    return xor(heaps) != 0
