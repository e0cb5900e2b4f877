"""Rules that lean on Python's meaning. The tests emit `first_wins`, and compare it with CPython's.

Each `feature` gives an integer, and the inputs ask for one bit of a hash of it.
"""

import calendar
import math
import operator
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from functools import cache, reduce
from itertools import accumulate, combinations, count, groupby, pairwise, product

from grundy import Heaps, divisors, is_prime, mex, xor

CASES = "until end"
INPUT = "which bit a b\nlen(row) row word"
PLAYERS = "True", "False"
LIMITS = {"a": (0, 10**9), "b": (0, 10**9), "row": (-1000, 1000), "len(row)": (3, 9)}

EOF = 7
STEPS = [(1, 2), (3, -4)]
TABLE = [0] * 20
for place in range(1, 20):
    TABLE[place] = mex(TABLE[place - k] for k in (1, 3, 4) if k <= place)


def moves(which, bit, a, b, row: list[int], word: str):
    return []


def inputs(size):
    return []


def digest(numbers):
    total = 0
    for number in numbers:
        total = (total * 31 + number) % 1_000_003
    return total


def arithmetic(a, b, row):
    x, y = row[0], row[1] or 7
    q, r = divmod(a - b, y)
    signs = [x // y, x % y, q, r, -a // 3, ~x, x >> 2, x << 3, x & y, x | y, x ^ y, abs(x), x**2, -x % EOF]
    large = [a * a * b % 997, (1 << 40 + b % 50) % 991, math.isqrt(5 * a * a * b), pow(a, b, 10**12 + 39)]
    floats = [int((a - b) * (1 + math.sqrt(5)) / 2), math.floor(x / y), math.ceil(x / y)]
    bits = [x.bit_length(), x.bit_count(), bin(a).count("1"), math.gcd(*row), math.lcm(x, y), int(x < y <= 5)]
    return digest(signs + large + floats + bits + divisors(a % 100) + [int(is_prime(b)), 100_000 * 100_000])


def powers(a, b, row):
    x, y = row[0], row[1] or 7
    remainders = [
        (x ** (a % 5000) - 1) % y,
        ((y << b % 999) + x * a) % 1009,
        pow(a, b % 999) * a % -(10**18 + 3),
    ]
    comparisons = [x ** (a % 99) < b, a >= 1 << b % 200, (x % 3 - 1) ** a == y % 3 - 1]
    others = [is_prime(a * 1000 + 7), calendar.isleap(a), *calendar.monthrange(a % 9999 + 1, b % 12 + 1)]
    return digest(remainders + [int(test) for test in comparisons] + [int(other) for other in others])


def ranges(a, b, row):
    step = row[0] or 5
    long = range(-a * 10**6, b * 10**6, step % 9 + 1)
    short = range(row[1] % 20 - 10, row[2] % 20 - 10, step % 7 - 3 or 4)
    part = short[row[0] % 9 - 4 : row[1] % 9 - 4 : row[2] % 5 - 2 or 3]
    tests = [row[1] in long, row[2] % 9 in short, a not in range(b, 0, -3), bool(part), 3 in map(abs, short)]
    found = [len(long), len(short), long.count(a), *part, *reversed(short), *long[-2:], *long[::-3][:2]]
    pairs = [u * v for u, v in zip(long, row)]
    place = long.index(a) if a in long else next(multiples(a * 10**9, 3), 0)
    early = any(k > row[0] for k in multiples(b * 10**9, 7))
    return digest(found + pairs + [sum(tests), place, int(early), sum(multiples(a % 50, 4))])


def multiples(end, step):
    for k in range(1, end // step):
        yield k * step


def slices(row):
    x, y = row[0] % 12 - 6, row[1] % 12 - 6
    first, *middle, last = row
    parts = [*row[x:y], *row[::-2], *row[x::-1], *row[y:x:2], row[-1], row[x % -3], *middle, last, first]
    return digest(parts + [*(Heaps(abs(v) % 4 for v in row) + [2, 0])] + row[:2] * 2)


def loops(a, row):
    seen = []
    for i, x in enumerate(row, start=1):
        if x % 5 == 0:
            break
        seen.append(i * x)
    else:
        seen.append(-1)
    for u, v in combinations(row, 2):
        if (u + v) % 4 == 0:
            break
        seen += [u - v]
    while (a := a // 3) > 10:
        if a % 2:
            continue
        seen.append(a)
    for k in count(1):
        if k * k > len(seen):
            break
    seen.extend(u * v + i for u, v in zip(row, reversed(row)) if u > v)
    seen.extend(v - u for u, v in pairwise(accumulate(row)))
    seen.extend(dx * x + dy for (dx, dy), x in product(STEPS, row))
    falling = range(row[0] % 9, -4, -3)
    seen.extend(falling)
    seen.sort(key=lambda x: x % 3, reverse=True)
    return seen.pop() + digest(seen) + k


def folds(row):
    return digest(
        [
            max(row, key=abs),
            min((x for x in row if x > 500), default=-1),
            next((i for i, x in enumerate(row) if x < 0), 99),
            any(x > 900 for x in row) or all(x % 2 for x in row),
            reduce(operator.xor, row),
            reduce(lambda x, y: x - y, row, 5),
            xor(map(abs, filter(None, row))),
            sum(x for x in row if x > 0) if row[0] > 0 else sum(x * x for x in row),
            bisect_left(sorted(row), row[0]) + bisect_right(sorted(row), 0),
            row.count(row[0]) + row.index(min(row)),
            sorted(row, reverse=True)[1],
            max((row[0] % 2, row[1]), (row[1] % 2, row[2]))[1],
        ]
    )


def tables(row):
    counts, groups = Counter(x % 3 for x in row), defaultdict(list)
    for x in row:
        groups[x % 2].append(x)
    grid = [[0] * 3 for _ in range(3)]
    for x in row:
        grid[x % 3][x % 2] += 1
    odd, small = {x % 7 for x in row if x % 2}, {0, 1, 2}
    squares = {x % 4: x for x in row}
    sets = [len(odd | small), len(odd & small), len(odd - small), 3 in odd, squares.get(1, -5)]
    sets += [odd <= small, odd > {1}, odd.isdisjoint([0, 2]), small.issuperset(odd)]
    return digest([counts[0], max(counts.values()), sum(groups[1]), len(groups), grid[1][-2], *sets])


def changes(a, row):
    kept, once, seen = list(row), [], {0}
    for x in list(kept):
        if x % 2:
            kept.remove(x)
    kept += kept
    once.extend(x % 4 for x in row if x % 4 not in once)
    seen.update(x for x in range(9) if x - 1 not in seen and x != a % 9)
    return digest([*kept, *once, sum(seen), a in range(10**8, 10**15), a not in range(row[0] % 9)])


def words(word):
    runs = [len(list(run)) for letter, run in groupby(word) if letter != "?"]
    tests = [word.startswith("a"), word == word[::-1], "ab" in word, word[-1] in ("a", "?"), word < "b"]
    pieces = [len(piece) for piece in word.split("b")] + [
        word.count("aa"),
        word.find("1"),
        len(word.strip("a")),
    ]
    digits = sum(int(c) for c in word if c.isdigit()) + len("-".join(word).replace("a", "??/"))
    return digest(runs + pieces + [digits, sum(tests), ord(word[0])])


def takings(n):
    for k in (1, 3, 4):
        if k <= n:
            yield n - k


@cache
def nimber(n):
    return mex(nimber(left) for left in takings(n))


def even(n):
    return n == 0 or odd(n - 1)


def odd(n):
    return n != 0 and even(n - 1)


def functions(a, row, *, double=2):
    row = sorted(row)
    row.append(double)
    visited = set()

    def visit(κ):
        if κ in visited:
            return 0
        visited.add(κ)
        return 1 + visit(row[κ] % len(row))

    if a % 3:
        new = visit(0)
        new -= 1
    else:
        new = visit(1)
    x, y = 1, 2
    for _ in range(a % 10):
        x, y = y, x + y
    return digest([new, x, nimber(a % 50), TABLE[a % 20], even(a % 9)])


def feature(which, a, b, row, word):
    if which == 0:
        return arithmetic(a, b, row) + powers(a, b, row)
    elif which == 1:
        return slices(row) + ranges(a, b, row)
    elif which == 2:
        return loops(a, row)
    elif which == 3:
        return folds(row)
    elif which == 4:
        return tables(row) + changes(a, row)
    return words(word) if which == 5 else functions(a, row)


def first_wins(which, bit, a, b, row: list[int], word: str):
    return feature(which, a, b, row, word) >> bit & 1 == 1
