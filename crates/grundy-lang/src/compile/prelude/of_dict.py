"""Methods of dicts, Counters and defaultdicts, which store pairs in order of insertion."""

from typing import Any

from intrinsics import (
    fail,
    findable,
    gather,
    kind,
    locate,
    present,
    push,
    put,
    splice,
    stored,
    take_out,
    unsupported,
)


def place_of(table: Any, key: Any) -> int:
    if findable(table, key):
        return locate(table, key)
    if kind(key, "value") and key is not None and findable(table, present(key)):
        return locate(table, present(key))
    if kind(key, "list set mapping"):
        fail("a list, a set or a dict cannot be a key")
    for place, other in enumerate(table):
        if other == key:
            return place
    return -1


def item(table: Any, key: Any) -> Any:
    place = place_of(table, key)
    if place >= 0:
        return stored(table)[place][1]
    if kind(table, "Counter"):
        return 0
    if kind(table, "dict"):
        if kind(key, "int"):
            fail("the key {} is not there", key)
        fail("the key is not there")
    return setdefault(
        table,
        key,
        0 if kind(table, "defaultdict(int)") else [] if kind(table, "defaultdict(list)") else set(),
    )


def assign(table: Any, key: Any, value: Any) -> None:
    place = place_of(table, key)
    if place < 0:
        push(table, (key, value))
    else:
        put(table, place, (stored(table)[place][0], value))


def assign_all(table: Any, pairs: Any) -> None:
    for key, value in items(present(pairs)) if kind(present(pairs), "mapping") else pairs:
        assign(table, key, value)


def get(table: Any, key: Any, default: Any = None, /) -> Any:
    place = place_of(table, key)
    return default if place < 0 else stored(table)[place][1]


def setdefault(table: Any, key: Any, default: Any = None, /) -> Any:
    if place_of(table, key) < 0:
        push(table, (key, default))
    return stored(table)[place_of(table, key)][1]


def pop(table: Any, key: Any, default: Any = ..., /) -> Any:
    place = place_of(table, key)
    if place >= 0:
        value = stored(table)[place][1]
        take_out(table, place)
        return value
    if kind(default, "=Ellipsis"):
        fail("the key is not there")
    return default


def __delitem__(table: Any, key: Any, /) -> None:
    if not kind(table, "Counter") or key in table:
        pop(table, key)


def items(table: Any) -> Any:
    for place, _ in enumerate(table):
        yield stored(table)[place]


def keys(table: Any) -> Any:
    yield from table


def values(table: Any) -> Any:
    return (value for _, value in items(table))


def copy(table: Any) -> Any:
    made = gather((), table)
    assign_all(made, table)
    return made


def clear(table: Any) -> None:
    splice(table, 0, len(table), ())


def update(table: Any, other: Any, /) -> None:
    if not kind(table, "Counter"):
        assign_all(table, other)
    elif other is None:
        return
    elif kind(present(other), "mapping"):
        for key, count in items(present(other)):
            table[key] += count
    else:
        for key in other:
            table[key] += 1


def most_common(table: Any, count: Any = None) -> Any:
    if not kind(table, "Counter"):
        unsupported("`most_common` on a dict")
    ranked = sorted(items(table), key=lambda pair: pair[1], reverse=True)
    return ranked if count is None else ranked[: max(count, 0)]


def elements(table: Any) -> Any:
    if not kind(table, "Counter"):
        unsupported("`elements` on a dict")
    return (key for key, count in items(table) for _ in range(count))
