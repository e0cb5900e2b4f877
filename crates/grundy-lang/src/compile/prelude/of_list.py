"""Methods of lists and deques; tuples have count and index."""

from typing import Any

import of_operators
from intrinsics import copied, fail, gather, kind, push, push_front, splice


def count(items: Any, wanted: Any, /) -> int:
    total = 0
    for item in items:
        total += item == wanted
    return total


def index(items: Any, wanted: Any, start: int = 0, stop: Any = None, /) -> int:
    length = len(items)
    for place in range(of_operators.bound(start, 0, length, 0), of_operators.bound(stop, length, length, 0)):
        if items[place] == wanted:
            return place
    fail("the value is not there")


def append(items: Any, item: Any, /) -> None:
    push(items, item)


def extend(items: Any, more: Any, /) -> None:
    if kind(more, "iterator"):
        for item in more:
            push(items, item)
    else:
        splice(items, len(items), len(items), more)


def insert(items: Any, where: int, item: Any, /) -> None:
    place = of_operators.bound(where, 0, len(items), 0)
    splice(items, place, place, (item,))


def pop(items: Any, where: int = -1, /) -> Any:
    item = items[where]
    __delitem__(items, where)
    return item


def __delitem__(items: Any, where: int, /) -> None:
    place = of_operators.place(items, where)
    splice(items, place, place + 1, ())


def remove(items: Any, wanted: Any, /) -> None:
    __delitem__(items, index(items, wanted))


def clear(items: Any) -> None:
    splice(items, 0, len(items), ())


def copy(items: Any) -> Any:
    return gather(items, items)


def reverse(items: Any) -> None:
    splice(items, 0, len(items), copied(items, len(items) - 1, -1, len(items)))


def sort(items: Any, *, key: Any = None, reverse: bool = False) -> None:
    splice(items, 0, len(items), sorted(items, key=key, reverse=reverse))


def popleft(items: Any) -> Any:
    if not kind(items, "deque"):
        fail("a `list` has no method `popleft`")
    return pop(items, 0)


def appendleft(items: Any, item: Any, /) -> None:
    if not kind(items, "deque"):
        fail("a `list` has no method `appendleft`")
    push_front(items, item)
