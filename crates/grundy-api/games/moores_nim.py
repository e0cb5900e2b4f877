"""Moore's Nim: take any number of stones from each of at most k heaps.

Source: Moore (1910), in Ferguson, Game Theory, part I, section 2.6.
"""

from itertools import product

from grundy import Heaps, pick_some


def moves(k, heaps: Heaps):
    for chosen, rest in pick_some(heaps):
        if len(chosen) > k:
            break
        for left in product(*(range(heap) for heap in chosen)):
            yield k, rest + left


def legal(k, heaps: Heaps) -> bool:
    return k >= 1


# The rule
def first_wins(k, heaps: Heaps) -> bool:
    """In some binary place, the number of ones is no multiple of k + 1."""
    places = range(max(heaps, default=0).bit_length())
    return any(sum(heap >> place & 1 for heap in heaps) % (k + 1) != 0 for place in places)
