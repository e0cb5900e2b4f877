"""What every random program starts with."""

# ruff: noqa: F401

import bisect
import functools
import itertools
import math
from collections import Counter, defaultdict, deque

from grundy import Cells, Heaps, Sum, board, divisors, is_prime, mex, pick, pick_some, regions, shape, xor

LIMIT = 2**5 - 1
TABLE = 4, -1, 0, 9
MEMORY = {}


def same(value):
    return value


def maybe(value, missing):
    return None if missing else value


def unseen(n, seen):
    if n > 0:
        if n not in seen:
            yield n
        yield from unseen(n - 1, seen)


def mix(n, scale=3):
    return n * scale - 1


def total(first, *others):
    return first + sum(others)


def digits(n):
    return 1 if -10 < n < 10 else 1 + digits(n // 10)


@functools.cache
def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


def bump(items, by):
    if items:
        items[0] += by
    return len(items)


def find(items, wanted):
    for place, item in enumerate(items):
        if item == wanted:
            return place
    return None


def downwards(n):
    if n > 0:
        yield n
        yield from downwards(n - 2)


def remembered(row, n):
    if (row, n) not in MEMORY:
        MEMORY[row, n] = [x % 7 for x in row] + [remembered(row + (n,), less) for less in range(n)]
    return sum(MEMORY[row, n])


@functools.cache
def longest(row):
    return max((1 + longest(row[i + 1 :]) for i, x in enumerate(row) if x >= row[0]), default=0)


def reached(edges, first):
    seen = set()

    def visit(vertex):
        seen.add(vertex)
        for a, b in edges:
            if a == vertex and b not in seen:
                visit(b)

    visit(first)
    return len(seen)


def draining(items):
    while items:
        yield items.pop()


def growing(items):
    kept = []
    for item in items:
        kept.append(item)
        yield kept


def splits(n):
    if n == 0:
        yield ()
    for first in range(1, n + 1):
        for rest in splits(n - first):
            yield first, *rest
