"""A game file's own `read` and `write`, for judge formats that no template can say."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from typing import Any

from _grundy.faults import Fault
from _grundy.fitting import misfit
from _grundy.game import Game
from grundy import Sum


def read(game: Game, path: str) -> Iterator[Any]:
    """Yield `[inputs]` for each case, and then the number of the first line with unread text, if any."""
    # Not a new `sys.stdin`: the file may have kept `sys.stdin.readline`, or may call `open(0)`.
    with open(path, "rb") as file:
        os.dup2(file.fileno(), 0)
    sys.stdin.seek(0)
    game.calls["read"] = lambda _: game.scope["read"]()
    try:
        for inputs in game.stream("read", None, game.fit_inputs):
            yield [inputs]
    except Fault as fault:
        report = {**fault.args[0], "note": f"after line {progress(path)[0]} of the input"}
        if report["message"].startswith(("EOFError", "RuntimeError: generator raised StopIteration")):
            report.update(message="the input ends before `read` is done", help=None)
        raise Fault(report) from None
    unread = progress(path)[1]
    if unread:
        yield unread


def progress(path: str) -> tuple[int, int | None]:
    """How many lines of stdin have been read, and the number of the first one left that is not blank."""
    try:
        left = [bool(line.strip()) for line in sys.stdin]
    except (OSError, ValueError):  # The game closed it.
        left = []
    with open(path, "rb") as file:
        done = sum(1 for _ in file) - len(left)
    return done, done + 1 + left.index(True) if any(left) else None


def write(game: Game, wanted: list[str], names: list[str], inputs: Any, facts: list[Any]) -> str:
    """Call `write` with those of the inputs and the facts that it has parameters for."""
    given = dict(facts)
    given["moves"] = [
        game.fresh(parts[0]) if len(parts) == 1 else Sum(*map(game.fresh, parts)) for parts in given["moves"]
    ]
    inputs = game.fresh_inputs(inputs)
    given.update(zip(names, [inputs] if len(names) == 1 else inputs))
    game.calls["write"] = lambda _: game.scope["write"](
        **{name: given[name] for name in wanted if name in given}
    )
    text: str = game.call("write", None, fit_text)
    return text


def fit_text(result: Any) -> str:
    if not isinstance(result, (str, int)):
        raise misfit(result, "a string or an int, which `write` must return")
    return str(result)
