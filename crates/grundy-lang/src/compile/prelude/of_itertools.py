"""The functions of itertools. Pools are copied at the call, as Python does."""

from typing import Any

import of_builtins
from intrinsics import fail, gather, integer, kind, known, present, sized, unsupported


def product(*iterables: Any, repeat: int = 1) -> Any:
    if repeat < 0:
        fail("`repeat` cannot be negative")
    if kind(iterables, "fixed") and known(repeat) and len(iterables) * repeat <= 4:
        return nested(repeated_pools(pools(iterables), repeat))
    listed = [gather(items, "tuple") for items in iterables] * repeat
    return odometer(listed)


def pools(iterables: Any) -> Any:
    if not iterables:
        return ()
    first = iterables[0]
    return (first if kind(first, "range") else gather(first, "tuple"), *pools(iterables[1:]))


def repeated_pools(each: Any, times: int) -> Any:
    return each + repeated_pools(each, times - 1) if times and each else ()


def nested(each: Any) -> Any:
    if not each:
        yield ()
    else:
        for first in each[0]:
            for rest in nested(each[1:]):
                yield first, *rest


def odometer(each: Any) -> Any:
    places = [0] * len(each)
    more = all(each)
    while more:
        yield tuple(each[i][place] for i, place in enumerate(places))
        more = False
        for i in range(len(each) - 1, -1, -1):
            places[i] += 1
            if places[i] < len(each[i]):
                more = True
                break
            places[i] = 0


def natural(r: int) -> int:
    if integer(r) < 0:
        fail("a count cannot be negative")
    return integer(r)


def combinations(iterable: Any, r: int) -> Any:
    pool = gather(iterable, "tuple")
    if known(r) and r == 2:
        return ((pool[i], pool[j]) for i in range(len(pool)) for j in range(i + 1, len(pool)))
    return rising(pool, natural(r), 1)


def combinations_with_replacement(iterable: Any, r: int) -> Any:
    return rising(gather(iterable, "tuple"), natural(r), 0)


def rising(pool: Any, r: int, gap: int) -> Any:
    """Choices of `r` places, each at least `gap` after the one before."""
    if r and (r - 1) * gap >= len(pool):
        return
    places = [i * gap for i in range(r)]
    while True:
        yield sized(tuple(pool[place] for place in places), r)
        i = r - 1
        while i >= 0 and places[i] == len(pool) - 1 - (r - 1 - i) * gap:
            i -= 1
        if i < 0:
            return
        places[i] += 1
        for later in range(i + 1, r):
            places[later] = places[later - 1] + gap


def permutations(iterable: Any, r: Any = None) -> Any:
    pool = gather(iterable, "tuple")
    return arrangements(pool, len(pool) if r is None else natural(r))


def arrangements(pool: Any, r: int) -> Any:
    places = list(range(len(pool)))
    while r <= len(pool):
        yield sized(tuple(pool[places[i]] for i in range(r)), r)
        # With the unused places descending, the next permutation of all changes the first r.
        places[r:] = places[r:][::-1]
        i = len(pool) - 2
        while i >= 0 and places[i] > places[i + 1]:
            i -= 1
        if i < 0:
            return
        j = len(pool) - 1
        while places[j] < places[i]:
            j -= 1
        places[i], places[j] = places[j], places[i]
        places[i + 1 :] = places[i + 1 :][::-1]


def chain(*iterables: Any) -> Any:
    return chain_from_iterable(iterables)


def chain_from_iterable(iterables: Any, /) -> Any:
    for items in iterables:
        yield from items


def count(start: int = 0, step: int = 1) -> Any:
    number = present(start)
    while True:
        yield number
        number += step


def repeat(value: Any, times: Any = ...) -> Any:
    return (value for _ in (count() if kind(times, "=Ellipsis") else range(times)))


def cycle(items: Any, /) -> Any:
    if kind(present(items), "iterator list set deque mapping collection"):
        unsupported("`cycle` over what may change or never end")
    while items:
        yield from items


def islice(items: Any, first: Any, stop: Any = ..., step: Any = None, /) -> Any:
    start = 0 if kind(stop, "=Ellipsis") or first is None else natural(first)
    end = first if kind(stop, "=Ellipsis") else stop
    stride = 1 if step is None else natural(step - 1) + 1
    last = -1 if end is None else max(start, natural(end))
    if last == 0:
        return
    for place, item in enumerate(items):
        if place >= start and (place - start) % stride == 0:
            yield item
        if place + 1 == last:
            return


def accumulate(items: Any, func: Any = None, *, initial: Any = None) -> Any:
    if kind(initial, "value"):
        unsupported("an `initial` that may be None")
    started = False
    for item in items if initial is None else chain((initial,), items):
        total = item if not started else total + item if func is None else func(total, item)  # type: ignore[has-type]  # noqa: F821
        started = True
        yield total


def pairwise(items: Any, /) -> Any:
    started = False
    for item in items:
        if started:
            yield before, item  # type: ignore[has-type]  # noqa: F821
        before, started = item, True  # noqa: F841


def compress(data: Any, selectors: Any) -> Any:
    return (item for item, selected in zip(data, selectors) if selected)


def filterfalse(test: Any, items: Any, /) -> Any:
    return (item for item in items if not (item if test is None else test(item)))


def starmap(function: Any, items: Any, /) -> Any:
    return (function(*item) for item in items)


def takewhile(test: Any, items: Any, /) -> Any:
    for item in items:
        if not test(item):
            return
        yield item


def dropwhile(test: Any, items: Any, /) -> Any:
    dropping = True
    for item in items:
        dropping = dropping and bool(test(item))
        if not dropping:
            yield item


def groupby(items: Any, key: Any = None) -> Any:
    return groups((of_builtins.indexed(items), key, [0], []))


def groups(reader: Any) -> Any:
    """The reader has the items, the key, the next place, and any key and item that are read but not given."""
    while has_more(reader):
        wanted = reader[3][0][0]
        yield wanted, group(reader, wanted)
        for _ in group(reader, wanted):
            pass


def group(reader: Any, wanted: Any) -> Any:
    while has_more(reader) and reader[3][0][0] == wanted:
        yield reader[3].pop()[1]


def has_more(reader: Any) -> bool:
    items, key, place, ahead = reader
    if not ahead and place[0] < len(items):
        item = items[place[0]]
        place[0] += 1
        ahead.append((item if key is None else key(item), item))
    return bool(ahead)
