"""Lasker's Nim: take any number of stones from a heap, or split a heap in two.

Source: Lasker (1931), in Ferguson, Game Theory, part I, section 4.4.
"""

from grundy import Heaps, Sum, xor


def start(heaps: Heaps):
    return Sum(*heaps)


def moves(heap):
    yield from range(heap)
    for part in range(1, heap // 2 + 1):
        yield Sum(part, heap - part)


# The rule
# Proved for every input by `grundy prove`.
def nimber(heap):
    if heap % 4 == 3:
        return heap + 1
    if heap % 4 == 0 and heap > 0:
        return heap - 1
    return heap


def first_wins(heaps: Heaps) -> bool:
    return xor(nimber(heap) for heap in heaps) != 0
