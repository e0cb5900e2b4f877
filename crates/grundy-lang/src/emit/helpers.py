"""What emitted programs may use besides the `grundy` module. Each gets only the parts that it names."""

from __future__ import annotations

import os  # noqa: F401
import re
import sys
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from grundy import Score, Sum, mex, xor

unread: list[str] = []


def load_words() -> None:
    unread.extend(reversed(sys.stdin.buffer.read().decode("utf-8-sig").rstrip("\x1a").split()))


def load_lines() -> None:
    """The end of a line counts as a word."""
    text = sys.stdin.buffer.read().decode("utf-8-sig").rstrip("\x1a").replace("\r", "\n")
    unread.extend(reversed(re.findall(r"\S+|\n", text)))


def more_input() -> bool:
    while unread and unread[-1] == "\n":
        unread.pop()
    return bool(unread)


def more_on_line() -> bool:
    return bool(unread) and unread[-1] != "\n"


def until_line_ends() -> Iterable[bool]:
    return iter(more_on_line, False)


def at_zeros() -> bool:
    """Whether the input has ended, or has only zeros left on this line."""
    more_input()
    return next((word for word in reversed(unread) if word != "0"), "\n") == "\n"


def read_word() -> str:
    if not more_input():
        sys.exit("error: the input ends early")
    return unread.pop()


def read_int() -> int:
    return int(read_word())


def read_natural() -> int:
    number = read_int()
    if number < 0:
        sys.exit("error: a number is negative")
    return number


def read_bool() -> bool:
    return {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False}[
        read_word().lower()
    ]


def read_any() -> int | str:
    word = read_word()
    if word in ("true", "True", "false", "False"):
        return word.lower() == "true"
    return int(word) if re.fullmatch(r"[-+]?\d+", word) else word


def read_square() -> tuple[int, int]:
    """A1 is (0, 0)."""
    square = re.fullmatch(r"([A-Z]+)0*([1-9][0-9]*)", read_word().upper())
    if not square:
        sys.exit("error: expected a square such as A1")
    column = 0
    for letter in square[1]:
        column = 26 * column + ord(letter) - ord("A") + 1
    return column - 1, int(square[2]) - 1


def square_name(square: tuple[int, int]) -> str:
    column, letters = square[0] + 1, ""
    while column > 0:
        column, letter = divmod(column - 1, 26)
        letters = chr(ord("A") + letter) + letters
    return f"{letters}{square[1] + 1}"


def as_words(value: Any) -> str:
    if isinstance(value, (int, str)):
        return str(int(value) if isinstance(value, bool) else value)
    items = sorted(value) if isinstance(value, (set, frozenset)) else value
    return " ".join(filter(None, map(as_words, items)))


def as_heaps(sizes: Iterable[int]) -> tuple[int, ...]:
    """Ascending, and without empty heaps."""
    heaps = tuple(sorted(size for size in sizes if size))
    if heaps and heaps[0] < 0:
        sys.exit("error: a heap is negative")
    return heaps


def atoms_in(value: Any, kind: type) -> list[Any]:
    """The numbers or the words in a value, at any depth."""
    if isinstance(value, (int, str)):
        return [value] if type(value) is kind else []
    return [atom for item in value for atom in atoms_in(item, kind)]


def frozen(value: Any) -> Any:
    if isinstance(value, (set, frozenset)):
        return frozenset(map(frozen, value))
    return tuple(map(frozen, value)) if isinstance(value, (list, tuple)) else value


def with_deep_stack(work: Callable[[], None]) -> None:
    """Runs `work` on a thread with as large a stack as the system allows."""
    errors: list[BaseException] = []

    def run() -> None:
        try:
            work()
        except BaseException as error:
            errors.append(error)

    sys.setrecursionlimit(10**8)
    for megabytes in 1024, 255, 64, 16:
        try:
            threading.stack_size(megabytes << 20)
            thread = threading.Thread(target=run)
            thread.start()
            break
        except (RuntimeError, ValueError):
            continue
    else:
        return work()
    thread.join()
    if errors:
        raise errors[0]


class Cycle(Exception):
    """Play can come back to where it was."""


class Search:
    """Memoised search. A state is the positions on the table, and whose turn it is.

    `movers` and `ending` take a position, and `freeze` makes one of what a move gives.
    """

    def __init__(
        self,
        movers: list[Callable[[Any], Any]],
        freeze: Callable[[Any], Any],
        ending: Callable[[Any], Any] | None = None,
        goal: str = "normal",
        by_nimbers: bool = False,
    ) -> None:
        self.movers, self.freeze, self.ending, self.goal = movers, freeze, ending, goal
        self.by_nimbers = by_nimbers
        self.values: dict[Any, Any] = {}
        self.nimbers: dict[Any, Any] = {}

    def lead(self, first: Any) -> int:
        """1, 0 or -1 as the first player wins, draws or loses; in a scoring game, the lead in points."""
        state = self.parts(first), 0
        try:
            if self.by_nimbers:
                return 1 if xor([self.nimber(part) for part in state[0]]) else -1
            return self.value(state)
        except Cycle:
            if self.goal == "scoring":
                raise
            self.by_nimbers = False
            self.values = {state: value for state, value in self.values.items() if value is not None}
            return self.retrograde(state)

    def parts(self, result: Any) -> tuple[Any, ...]:
        return tuple(map(self.freeze, result.positions if isinstance(result, Sum) else [result]))

    def options(self, state: Any) -> Iterator[tuple[int, Any]]:
        table, player = state
        for place, position in enumerate(table):
            for move in self.movers[player](position) or ():
                points, result = (move.points, move.position) if isinstance(move, Score) else (0, move)
                after = sorted(table[:place] + self.parts(result) + table[place + 1 :], key=hash)
                yield points, (tuple(after), (player + 1) % len(self.movers))

    def recall(self, memo: dict[Any, Any], key: Any, compute: Callable[[Any], int]) -> int:
        if key not in memo:
            memo[key] = None
            memo[key] = compute(key)
        if memo[key] is None:
            raise Cycle
        return int(memo[key])

    def nimber(self, position: Any) -> int:
        def compute(position: Any) -> int:
            options = self.options(((position,), 0))
            return mex([xor([self.nimber(part) for part in parts]) for _, (parts, _) in options])

        return self.recall(self.nimbers, position, compute)

    def ended(self, state: Any) -> int | None:
        ending = self.ending(state[0][0]) if self.ending else None
        return None if ending is None else {"win": 1, "draw": 0, "loss": -1}[ending.value]

    def stuck(self) -> int:
        return {"normal": -1, "misere": 1, "scoring": 0}[self.goal]

    def value(self, state: Any) -> int:
        return self.recall(self.values, state, self.best)

    def best(self, state: Any) -> int:
        best = self.ended(state)
        for points, after in self.options(state) if best is None else ():
            value = points - self.value(after)
            best = value if best is None else max(best, value)
            if best == 1 and self.goal != "scoring":
                break
        return self.stuck() if best is None else best

    def retrograde(self, root: Any) -> int:
        """Works back from where play ends. What is never decided is drawn."""
        parents: dict[Any, list[Any]] = defaultdict(list, {root: []})
        reached, decided, undecided = [root], [], {}
        for state in reached:
            value = self.values.get(state, self.ended(state))
            options = {after for _, after in self.options(state)} if value is None else set()
            reached += [after for after in options if after not in parents]
            for after in options:
                parents[after].append(state)
            if options:
                undecided[state] = len(options)
            else:
                decided.append((state, self.stuck() if value is None else value))
        for state, value in decided:
            self.values[state] = value
            for parent in parents[state] if value else ():
                if parent in undecided:
                    undecided[parent] -= 1
                    if value < 0 or undecided[parent] == 0:
                        del undecided[parent]
                        decided.append((parent, -value))
        self.values.update(dict.fromkeys(undecided, 0))
        return int(self.values[root])
