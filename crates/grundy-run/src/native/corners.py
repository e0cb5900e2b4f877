"""Corners of Python that the compiled engine must get right. Each `case_` function takes a small int."""

# ruff: noqa
import bisect
import math
import operator
from collections import Counter, defaultdict, deque
from functools import cache, lru_cache, reduce
from itertools import *

from grundy import *

FIBONACCI = [1, 2]
while FIBONACCI[-1] < 10**18:
    FIBONACCI.append(FIBONACCI[-1] + FIBONACCI[-2])
SIEVE = [True] * 50
for prime in range(2, 8):
    for multiple in range(prime * prime, 50, prime):
        SIEVE[multiple] = False
STEPS = {"up": (0, 1), "left": (-1, 0)}
MEMO = {}
LIMIT = 3


def case_module_code(n):
    return FIBONACCI[n], FIBONACCI[-1], SIEVE[n + 7], [step for step in STEPS.values()], STEPS["left"]


def remembered(n):
    if n not in MEMO:
        MEMO[n] = [n] if n < 2 else remembered(n - 1) + remembered(n - 2)[:1]
    return MEMO[n]


def case_a_top_level_memo(n):
    return remembered(n * 3)


def case_rebinding(n):
    row = tuple(range(n))
    row = list(row)
    row += [n]
    row = sum(row)
    return row


def case_aliasing(n):
    a = []
    b = a
    grid = [[] for _ in range(3)]
    same = [a] * 2
    for i in range(n):
        b.append(i)
        grid[i % 3].append((i, -i))
    return a, grid, same


def case_widening(n):
    best, seen = None, [None] * 3
    for i in range(n):
        if best is None or i % 4 > best:
            best = i % 4
        seen[i % 3] = i
    rows = [()]
    for i in range(n):
        rows.append(rows[-1] + (i,))
    return best, seen, rows, best or 9


def case_maybe_unassigned(n):
    for i in range(n):
        last = [i]
    return last


def case_loop_else(n):
    for d in range(2, n):
        if n % d == 0:
            break
    else:
        return -1
    while d:
        d -= 1
        if d == 2:
            break
    else:
        return -2
    return d


def steps(n):
    yield 0
    for i in range(n):
        if i % 2:
            yield i
        yield -i
    yield 99


def case_zip_suspends_generators(n):
    return list(zip(steps(n), count(5), steps(n + 1), cycle((1, 2, 3)), reversed(range(9))))


def case_late_binding(n):
    k = 1
    scaled = (x * k for x in range(n))
    add = lambda x: x + k
    k = 10
    return list(scaled), add(1)


def case_late_binding_in_a_loop(n):
    k, out = 0, []
    for x in (i + k for i in range(n)):
        out.append(x)
        k = x
    return out


def case_nested_cached_recursion(n):
    piles = [n, 3, 1, 4]

    @lru_cache(maxsize=None)
    def best(i, j):
        return 0 if i > j else max(take(i) - best(i + 1, j), take(j) - best(i, j - 1))

    def take(i):
        return piles[i]

    return best(0, 3)


def partitions(n, least=1):
    if n == 0:
        yield ()
    for first in range(least, n + 1):
        for rest in partitions(n - first, least=first):
            yield first, *rest


def case_recursive_generator(n):
    return list(partitions(n))


def is_even(n):
    return n == 0 or is_odd(n - 1)


def is_odd(n):
    return n != 0 and is_even(n - 1)


def case_deep_mutual_recursion(n):
    return is_even(abs(n) * 5001)


def case_more_than_the_first_arena(n):
    rows = [list(range(i, i + 100)) for i in range(600 * n)]
    return sum(row[-1] for row in rows)


def case_memory_that_escapes_a_loop(n):
    kept, longest = [], ()
    for i in range(n + 3):
        for j in range(4):
            row = tuple(range(i, i + j))
            if j == i % 4:
                kept.append(row)
                break
            scratch = [0] * 9
        scratch = [-1] * 20
        longest = max(longest, row, key=len)
    return kept, longest


def case_a_list_that_grows_under_its_loop(n):
    queue = [n]
    for x in queue:
        if x > 1:
            queue += [x // 2, x // 3]
    return queue


def case_lists(n):
    a = list(range(6))
    a.insert(n - 4, 9)
    a[1:3] = [7] * n
    del a[0]
    a.extend(a)
    a.remove(5)
    a.reverse()
    first, *middle, last = a
    a.sort(key=lambda x: x % 3, reverse=True)
    return a, a.pop(), a.pop(n), a.index(5), a.count(7), first, middle, last, a[n::-2], a[-n:n]


def case_sets(n):
    s = set()
    for i in range(n):
        s.add((i % 3, i % 2))
    s.discard((0, 0))
    s |= {(5, 5)}
    t = frozenset(range(n)) ^ {1, 20}
    flags = {1} <= t, t < t, t >= t, t == set(t), t.isdisjoint([2]), (1, 1) in s, [(n, n)] == [(n, n)]
    return sorted(s), sorted(t.union([7], range(2)).difference({0})), flags, len({frozenset(t), frozenset()})


def case_dicts(n):
    counts, groups, plain = Counter(i * i % 7 for i in range(3 * n)), defaultdict(list), {}
    for i in range(4 * n):
        groups[i % 3].append(i)
        plain[i, i % 2] = plain.get((i - 2, i % 2), 0) + 1
    plain.pop((1, 1), None)
    squares = {i: i * i for i in range(n)}
    return counts.most_common(2), counts[6], list(groups.items()), list(plain.items()), squares[3]


def case_a_queue(n):
    queue, order = deque([0]), []
    while queue and len(order) < 20:
        order.append(queue.popleft())
        queue.extend(range(order[-1] + 1, n))
        queue.appendleft(n) if len(order) == 3 else None
    return order


def codes(*texts):
    return [[ord(letter) for letter in text] for text in texts]


def case_strings(n):
    s = "ab-c--é"[:n] + f"{n}x" * 2
    made = codes(s.replace("-", "=="), s.strip("abx"), "+".join(s.split("-")), s[::-1], bin(-n), s.replace("", "."))
    places = s.find("-", 3), s.rfind("x"), s.count("--"), s.count(""), s.find("", 99), int(bin(abs(n))[2:], 2)
    return made, places, s.startswith(("ab", "1")), s.endswith("x", 0, n), s < "ab-d", "c-" in s, int(str(-n))


def case_itertools(n):
    r = range(min(n, 4))
    choices = list(combinations(r, 3)), list(combinations(r, n % 4)), list(combinations_with_replacement(r, 2))
    orders = list(permutations(r)), list(permutations(r, 2)), list(product(r, (1, 2))), list(product(*[r] * (n % 3)))
    runs = [(key, len(list(run))) for key, run in groupby([1, 1, n, 2, 2], key=lambda x: x % 2)]
    lazy = list(islice(count(), 1, n + 9, 3)), list(takewhile(lambda x: x < n, count())), list(pairwise(r))
    return choices, orders, runs, lazy, list(accumulate(r, max, initial=2)), list(chain(r, [9])), list(zip(*[r, r]))


def case_math(n):
    exact = math.gcd(n, 6, -9), math.lcm(n, 4), math.comb(9, n), math.isqrt(10**17 + n), pow(7, n + 30, 10**18 + 3)
    rounded = int(n * (1 + 5**0.5) / 2), round(n / 2), math.ceil(math.log2(n + 3)), math.floor(-n / 3), n / 2 > 1
    return exact, rounded, divmod(-7, n), (-n) ** 3, -n >> 1, reduce(operator.xor, range(n), 5), n.bit_length()


def case_primes(n):
    large = 2**61 - 1, 3215031751, 10**18 + 9, 1000003 * 1000033
    return [p for p in range(1670 + 20 * n, 1690 + 20 * n) if is_prime(p)], is_prime(large[n % 4]), divisors(n * n)


def case_extremes(n):
    row = [(i * 5 % 7, i) for i in range(n)]
    ranked = sorted(row, key=lambda pair: pair[0] // 3, reverse=True)
    return min(row, default=None), max(n, 2, 4), max(row, key=lambda pair: pair[0] // 3), ranked, bisect.bisect([1, 3, 3], n)


def case_pick(n):
    heaps, row = Heaps([1, n, 0, 2, 2]), [1, n, 1, 2]
    both = [(x, y, rest + [x + y, 0], len(rest)) for x, y, rest in pick(heaps, 2)]
    return both, list(pick(row)), list(pick(row, 2)), list(pick(heaps, 3)), [0] + heaps, heaps[1:] + (1,), heaps[::-1]


def case_pick_some(n):
    sets = [(sorted(taken), sorted(rest)) for taken, rest in pick_some(frozenset(range(min(n, 5))))]
    return list(pick_some(Heaps([1, n, 2, 2, 1]))), list(pick_some([3, n, 3])), sets, mex([n, 1, 0, 3]), xor([n, 5])


def case_boards(n):
    cells = board(n + 1, 9 - n % 7) - {(1, y) for y in range(n)} - {(0, 0), (n, 2)}
    far = {(x - 40, y * n) for x, y in cells}
    return [sorted(shape(part, turns=n % 2 == 0)) for part in regions(cells)], sorted(shape(far)), len(list(regions(far)))


def case_match(n):
    match n % 3, n // 3:
        case 0, 0 | 1:
            return 0
        case 1, k if k > 0:
            return k
        case [a, _]:
            return -a


def case_keywords(n):
    def scaled(x, *rest, by=LIMIT):
        return [by * y for y in (x, *rest)]

    return scaled(n), scaled(*(1, 2), by=n), scaled(1, *range(n)), [y for x in range(n) if (y := x * x) % 2]


def case_ranges(n):
    r = range(10, -n, -3)
    return len(r), r[-1], 4 in r, list(r[1::2]), list(reversed(r)), list(range(0, 9, n - 2))


def case_heaps_add_before_a_list_extends(n):
    row = other = [4, 0, n]
    row += Heaps([1])
    return row, other


def case_a_target_bound_twice(n):
    return [x for x in range(n) for y in range(3) if x % 2 for x in range(y, 4)]


def scattered(count, n, modulus):
    return (i * i * 7919 % modulus - n * i % 5 for i in range(count))


def case_large_sets_of_ints(n):
    s, nested, notes, sizes = set(), [set()], [], []
    nested.append(s)
    for i, x in enumerate(scattered(4000, n, 1009)):
        if i % 3 == 2:
            s.discard(x + 1)
        elif i % 7 == 0:
            s ^= {x, x + 2}
        elif i % 11 == 0:
            s -= {x - 1}
        else:
            s |= {x}
        if i % 97 == 0:
            sizes.append((x + 3 in s, len(s & {x, 5}), len({x, 6} - s), s.isdisjoint([x + 4]), {x} <= s))
        if i % (250 + n) == 0:
            turn = i // 250 % 5
            notes.append((
                turn == 0 and s == set(range(1100)) & s | {y for y in range(-5, 0) if y in s},
                turn == 1 and min(s) + max(s) > 1000,
                turn == 2 and nested == [set(), {y for y in range(-9, 1100) if y in s}],
                turn == 3 and sum(y * y for y in s) % 2 == 0,
                turn == 4 and frozenset(s) in {frozenset(y for y in range(-9, 1100) if y in s)},
            ))
    return notes, sizes, sorted(s)


def case_large_sets_of_tuples_and_strings(n):
    pairs, words, rows = set(), set(), set()
    for i, x in enumerate(scattered(3000, n, 701)):
        if i % 4 == 3:
            pairs.discard((x % 30, x))
            words.discard(str(x))
            rows.difference_update([tuple(range(x % 3)) + (x,)])
        else:
            pairs.add((x % 30, x))
            words.add(str(x))
            rows.update([tuple(range(x % 3)) + (x,)])
    total = 0
    found = [str(x) in words for x in range(50)], sorted(pairs), sorted(rows)
    while words:
        word = words.pop()
        total += int(word)
    return found, total


def case_large_dicts_keep_their_order(n):
    plain, counts, notes = {}, Counter(), []
    for i, x in enumerate(scattered(3000, n, 307)):
        if i % 3 == 1:
            notes.append(plain.pop(x + 1, -1))
            del counts[str(x % (9 + 10 * n))]
        else:
            plain[x] = i
            counts[str(i % 101)] += 1
        if i % 400 == n:
            notes.append(sum(place * key for place, key in enumerate(plain)))
            notes.append(len([y for y in range(9) if y in plain.keys() and plain.get(y) in plain]))
    return notes, list(plain.items()), list(counts.values())


def case_deques_grow_at_both_ends(n):
    queue, total = deque(), 0
    for i, x in enumerate(scattered(2000, n, 13)):
        if x % 5 < 2 or not queue:
            queue.appendleft([i])
        elif x % 5 == 2:
            queue.append([i])
        else:
            total += (queue.pop() if i % 2 else queue.popleft())[0] * i
        if i % 700 == 699 - n:
            queue.clear()
    return total, list(queue)


def case_strings_that_extend_one_another(n):
    text, kept = "", []
    for i in range(700):
        longer = text + "ab"[i % 2]
        if i % (50 + n) == 0:
            kept.append(text + "x")
            kept.append(longer + longer[:n])
        text = longer
    return [(len(each), each.count("a"), ord(each[-1])) for each in kept + [text + text]]
