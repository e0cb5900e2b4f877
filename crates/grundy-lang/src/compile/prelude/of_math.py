"""The functions of math."""

from typing import Any

from intrinsics import fail, integer, kind, on_floats, present, square_root


def isqrt(n: int, /) -> int:
    if integer(n) < 0:
        fail("{} has no square root, since it is negative", n)
    return square_root(n)


def gcd(*numbers: int) -> int:
    a = 0
    for number in numbers:
        b = abs(integer(number))
        while b:
            a, b = b, a % b
    return a


def lcm(*numbers: int) -> int:
    total = 1
    for number in numbers:
        total = abs(total // gcd(total, number) * number) if number and total else 0
    return total


def prod(items: Any, /, *, start: Any = 1) -> Any:
    total = start
    for item in items:
        total = total * item
    return total


def perm(n: int, k: Any = None, /) -> Any:
    count = n if k is None else k
    if n < 0 or count < 0:
        fail("a count cannot be negative")
    return prod(range(n - count + 1, n + 1)) if count <= n else 0


def factorial(n: int, /) -> Any:
    return perm(n)


def comb(n: int, k: int, /) -> int:
    if n < 0 or k < 0:
        fail("a count cannot be negative")
    total = int(k <= n)
    for i in range(min(k, n - k)):
        total = total * (n - i) // (i + 1)
    return total


def floor(x: Any, /) -> int:
    return int(on_floats(x, 0, "floor")) if kind(present(x), "float") else integer(x)


def ceil(x: Any, /) -> int:
    return int(on_floats(x, 0, "ceil")) if kind(present(x), "float") else integer(x)


def sqrt(x: Any, /) -> Any:
    return on_floats(x, 0, "sqrt")


def pow(x: Any, y: Any, /) -> Any:
    return on_floats(x, y, "pow")


def log(x: Any, base: Any = ..., /) -> Any:
    return on_floats(x, 0, "log") if kind(base, "=Ellipsis") else log(x) / log(base)


def log2(x: Any, /) -> Any:
    return on_floats(x, 0, "log2")


def log10(x: Any, /) -> Any:
    return on_floats(x, 0, "log10")
