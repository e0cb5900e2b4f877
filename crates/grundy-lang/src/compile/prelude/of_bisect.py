"""The functions of bisect."""

from typing import Any

from intrinsics import fail


def boundary(items: Any, x: Any, lo: int, hi: Any, after: bool) -> int:
    if lo < 0:
        fail("a bound cannot be negative")
    low, high = lo, len(items) if hi is None or hi == -1 else hi + 0
    while low < high:
        middle = (low + high) // 2
        if not x < items[middle] if after else items[middle] < x:
            low = middle + 1
        else:
            high = middle
    return low


def bisect_left(a: Any, x: Any, lo: int = 0, hi: Any = None) -> int:
    return boundary(a, x, lo, hi, False)


def bisect_right(a: Any, x: Any, lo: int = 0, hi: Any = None) -> int:
    return boundary(a, x, lo, hi, True)


def bisect(a: Any, x: Any, lo: int = 0, hi: Any = None) -> int:
    return boundary(a, x, lo, hi, True)


def insort(a: Any, x: Any) -> None:
    a.insert(bisect_right(a, x), x)
