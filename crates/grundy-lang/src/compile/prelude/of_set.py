"""Methods of sets and frozensets, which are kept sorted."""

from typing import Any

from intrinsics import fail, findable, gather, kind, locate, merge, splice, stored


def as_set(items: Any) -> Any:
    return items if kind(items, "set frozenset") else frozenset(items)


def merged(items: Any, others: Any, keep: int) -> Any:
    made = stored(frozenset(items))
    for other in others:
        made = merge(made, as_set(other), keep)
    return made


def union(items: Any, *others: Any) -> Any:
    return gather(merged(items, others, 7), items)


def intersection(items: Any, *others: Any) -> Any:
    return gather(merged(items, others, 2), items)


def difference(items: Any, *others: Any) -> Any:
    return gather(merged(items, others, 1), items)


def symmetric_difference(items: Any, other: Any, /) -> Any:
    return gather(merged(items, (other,), 5), items)


def issubset(items: Any, other: Any, /) -> bool:
    return not merge(items, as_set(other), 1)


def issuperset(items: Any, other: Any, /) -> bool:
    return not merge(items, as_set(other), 4)


def isdisjoint(items: Any, other: Any, /) -> bool:
    if kind(other, "iterator"):
        return not any(item in items for item in other)
    return not merge(items, as_set(other), 2)


def copy(items: Any) -> Any:
    return gather(items, items)


def add(items: Any, item: Any, /) -> None:
    if not findable(items, item):
        update(items, (item,))
    elif (place := locate(items, item)) < 0:
        splice(items, ~place, ~place, (item,))


def discard(items: Any, item: Any, /) -> None:
    if not findable(items, item):
        difference_update(items, (item,))
    elif (place := locate(items, item)) >= 0:
        splice(items, place, place + 1, ())


def remove(items: Any, item: Any, /) -> None:
    if item not in items:
        fail("the value is not in the set")
    discard(items, item)


def pop(items: Any) -> Any:
    if not items:
        fail("an empty set has nothing to pop")
    item = stored(items)[0]
    splice(items, 0, 1, ())
    return item


def clear(items: Any) -> None:
    splice(items, 0, len(items), ())


def change(items: Any, others: Any, by_one: Any, keep: int) -> None:
    """An iterator may look at the set, so each of its items takes effect at once."""
    for other in others:
        if kind(other, "iterator"):
            for item in other:
                by_one(items, item)
        else:
            splice(items, 0, len(items), merge(items, as_set(other), keep))


def update(items: Any, *others: Any) -> None:
    change(items, others, add, 7)


def intersection_update(items: Any, *others: Any) -> None:
    splice(items, 0, len(items), merged(items, others, 2))


def difference_update(items: Any, *others: Any) -> None:
    change(items, others, discard, 1)


def symmetric_difference_update(items: Any, other: Any, /) -> None:
    splice(items, 0, len(items), merged(items, (other,), 5))
