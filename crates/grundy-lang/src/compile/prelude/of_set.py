"""Methods of sets and frozensets, whose items are read in sorted order."""

from typing import Any

from intrinsics import add_member, fail, findable, gather, kind, locate, merge, peek, splice, stored, take_out


def as_set(items: Any) -> Any:
    return items if kind(items, "set frozenset") else frozenset(items)


def merged(items: Any, others: Any, keep: int) -> Any:
    if kind(others, "fixed") and len(others) == 1 and not kind(others[0], "iterator"):
        return merge(items, as_set(others[0]), keep)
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
    whole = as_set(other)
    return len(items) <= len(whole) and not merge(items, whole, 1)


def issuperset(items: Any, other: Any, /) -> bool:
    part = as_set(other)
    return len(part) <= len(items) and not merge(items, part, 4)


def isdisjoint(items: Any, other: Any, /) -> bool:
    if kind(other, "iterator"):
        return not any(item in items for item in other)
    return not merge(items, as_set(other), 2)


def copy(items: Any) -> Any:
    return gather(items, items)


def rebuild(items: Any, other: Any, keep: int) -> None:
    splice(items, 0, len(items), merge(items, other, keep))


def add(items: Any, item: Any, /) -> None:
    if findable(items, item):
        add_member(items, item)
    else:
        rebuild(items, frozenset((item,)), 7)


def discard(items: Any, item: Any, /) -> None:
    if not findable(items, item):
        rebuild(items, frozenset((item,)), 1)
    elif (place := locate(items, item)) >= 0:
        take_out(items, place)


def remove(items: Any, item: Any, /) -> None:
    if item not in items:
        fail("the value is not in the set")
    discard(items, item)


def pop(items: Any) -> Any:
    if not items:
        fail("an empty set has nothing to pop")
    item = peek(items, len(items) - 1)
    take_out(items, len(items) - 1)
    return item


def clear(items: Any) -> None:
    splice(items, 0, len(items), ())


def change(items: Any, other: Any, keep: int) -> None:
    """Merges a set into `items`. A few members change a large set one by one, and do not copy it."""
    if keep == 2 or len(items) <= 16 * len(other) + 16:
        rebuild(items, other, keep)
        return
    for item in other:
        if keep == 1 or (keep == 5 and item in items):
            discard(items, item)
        else:
            add(items, item)


def change_by_each(items: Any, others: Any, by_one: Any, keep: int) -> None:
    """An iterator may look at the set, so each of its items takes effect at once."""
    for other in others:
        if kind(other, "iterator"):
            for item in other:
                by_one(items, item)
        else:
            change(items, as_set(other), keep)


def update(items: Any, *others: Any) -> None:
    change_by_each(items, others, add, 7)


def intersection_update(items: Any, *others: Any) -> None:
    splice(items, 0, len(items), merged(items, others, 2))


def difference_update(items: Any, *others: Any) -> None:
    change_by_each(items, others, discard, 1)


def symmetric_difference_update(items: Any, other: Any, /) -> None:
    change(items, as_set(other), 5)
