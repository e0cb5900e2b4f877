"""Runs a game file's top level, as often as a fresh copy of it is needed."""

from __future__ import annotations

import contextlib
import io
import sys
from collections.abc import Iterator
from types import ModuleType
from typing import Any

NAME = "__game__"


class Loader:
    def __init__(self, file: str, text: str, siblings: list[str]) -> None:
        self.file = file
        self.code = compile(text, file, "exec", dont_inherit=True, optimize=0)
        self.own_modules = [NAME, *siblings]

    def load(self) -> dict[str, Any]:
        """Run the file as `python game.py` would, but not as `__main__`, and give its variables."""
        # A module in the file's folder comes before a standard one that this process has imported.
        for name in self.own_modules:
            sys.modules.pop(name, None)
        module = sys.modules[NAME] = ModuleType(NAME)
        module.__file__ = self.file
        exec(self.code, vars(module))
        return vars(module)

    @contextlib.contextmanager
    def fresh_copy(self) -> Iterator[dict[str, Any]]:
        """The variables of a copy that nothing has called. What it prints is dropped."""
        running = {name: sys.modules[name] for name in self.own_modules if name in sys.modules}
        try:
            with contextlib.redirect_stdout(Silence()), contextlib.redirect_stderr(Silence()):
                yield self.load()
        finally:
            for name in self.own_modules:
                sys.modules.pop(name, None)
            sys.modules.update(running)


class Silence(io.StringIO):
    def write(self, text: str) -> int:
        return len(text)
