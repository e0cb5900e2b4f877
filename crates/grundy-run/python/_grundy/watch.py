"""Checks, as it runs, a file whose source does not show that its results depend on their arguments alone.

A call is checked by making it again, both on a freshly loaded copy of the file and on the running one. An
input may also change what an earlier call would give, so after each one some earlier calls are repeated. All
this is paid for from an allowance, counted in lines of Python, to which every call adds a little.
"""

from __future__ import annotations

import sys
from collections.abc import Hashable, Iterator
from types import FrameType
from typing import Any, Callable

from _grundy.faults import Fault
from _grundy.fitting import Fit
from _grundy.game import Game
from _grundy.loading import Loader

FIRST_ALLOWANCE = 400_000
EARNED_A_CALL = 4
# What a check costs besides its lines, and what a repeat costs for each result.
CHECK_COST = 300
REPEAT_COST = 10
# These calls are checked on credit, and so is each whose number is a power of two.
FIRST_CALLS = 8
MOST_DEBT = 5_000_000
MOST_REMEMBERED = 64

# The functions that are run for an input, before the moves of its game are asked for.
PREPARERS = ("inputs", "read", "legal", "start", "first_wins")
LISTERS = ("moves", "left_moves", "right_moves", "parts")


class WatchedGame(Game):
    def __init__(self, loader: Loader, scope: dict[str, Any], contract: dict[str, Any]) -> None:
        super().__init__(scope, loader.file, contract)
        self.loader = loader
        self.contract = contract
        self.allowance = FIRST_ALLOWANCE
        self.counts = dict.fromkeys(contract["watched"], 0)
        # The first calls that were checked and some later ones, each with its results.
        self.remembered: dict[tuple[str, Any], tuple[Fit, list[Any]]] = {}
        self.inputs_seen = 0
        # Once a check has failed, no later result can be trusted either.
        self.failure: Fault | None = None

    def call(self, entry: str, key: Any, fit: Fit) -> Any:
        result = super().call(entry, key, fit)
        self.watch(entry, key, fit, [result])
        return result

    def stream(self, entry: str, key: Any, fit: Fit) -> Iterator[Any]:
        if entry not in self.counts:
            for result in super().stream(entry, key, fit):
                self.watch(entry, key, fit, [result])
                yield result
            return
        # The call ends before any other begins, so the two cannot disturb each other.
        results = list(super().stream(entry, key, fit))
        self.watch(entry, key, fit, results)
        yield from results

    def watch(self, entry: str, key: Any, fit: Fit, results: list[Any]) -> None:
        if self.failure is None:
            try:
                self.run_due_checks(entry, key, fit, results)
            except Fault as fault:
                self.failure = fault
        if self.failure is not None:
            raise self.failure

    def run_due_checks(self, entry: str, key: Any, fit: Fit, results: list[Any]) -> None:
        self.allowance += EARNED_A_CALL + len(results)
        if entry in self.counts:
            self.counts[entry] += 1
            if self.is_due(self.counts[entry]) and self.allowance > -MOST_DEBT:
                self.check(entry, key, fit, results)
        if entry in PREPARERS:
            self.inputs_seen += 1
            if self.is_due(self.inputs_seen):
                self.repeat_remembered()

    def is_due(self, count: int) -> bool:
        return self.allowance > 0 or count <= FIRST_CALLS or count & (count - 1) == 0

    def check(self, entry: str, key: Any, fit: Fit, results: list[Any]) -> None:
        def on_fresh_copy() -> list[Any]:
            with self.loader.fresh_copy() as scope:
                return results_of(Game(scope, self.file, self.contract), entry, key, fit)

        try:
            fresh = self.paid(on_fresh_copy)
            again = self.paid(lambda: results_of(self, entry, key, fit))
        except Fault as fault:
            # With nothing in its caches, the copy may have to go deeper than Python allows.
            if "recursion" in fault.args[0]["message"]:
                return
            raise unsteady(entry, key) from None
        compare(entry, key, results, fresh)
        compare(entry, key, results, again)
        count = self.counts[entry]
        if entry not in PREPARERS and (len(self.remembered) < MOST_REMEMBERED or count & (count - 1) == 0):
            self.remembered[entry, key] = fit, results

    def repeat_remembered(self) -> None:
        for (entry, key), (fit, results) in self.remembered.items():
            self.allowance -= REPEAT_COST * (1 + len(results))
            compare(entry, key, results, results_of(self, entry, key, fit))

    def paid(self, work: Callable[[], list[Any]]) -> list[Any]:
        """Do `work`, and take the lines that it runs from the allowance."""

        def count_line(frame: FrameType, event: str, argument: Any) -> Any:
            self.allowance -= 1
            return count_line

        self.allowance -= CHECK_COST
        sys.settrace(count_line)
        try:
            return work()
        finally:
            sys.settrace(None)


def results_of(game: Game, entry: str, key: Any, fit: Fit) -> list[Any]:
    """The results of one call, which is not watched."""
    if entry in LISTERS:
        return list(Game.stream(game, entry, key, fit))
    return [Game.call(game, entry, key, fit)]


def compare(entry: str, key: Any, results: list[Any], others: list[Any]) -> None:
    """Moves may come in any order and any number of times. Parts may come in any order."""
    if results == others:
        return
    is_same_set = set(map(hashable, results)) == set(map(hashable, others))
    if not is_same_set or (entry == "parts" and len(results) != len(others)):
        raise unsteady(entry, key)


def hashable(result: Any) -> Hashable:
    return tuple(result) if isinstance(result, list) else result


def unsteady(entry: str, key: Any) -> Fault:
    message = f"`{entry}` gives different results for the same arguments, depending on earlier calls"
    return Fault({"message": message, "entry": entry, "key": key, "unsteady": True})
