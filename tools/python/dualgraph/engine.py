"""Imports and calls the compiled extension, which an installation may lack."""

import os
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import numpy as np

T = TypeVar("T")

# Where tools/test.sh builds, if the package runs from a checkout.
CHECKOUT_BUILD = (Path(__file__) / "../../../../build").resolve()
# The installation writes this where it could not compile the extension.
BUILD_LOG = Path(__file__).with_name("engine-build.log")


class MissingExtension:
    """Stands in for the extension, and says on its first use why that is not there."""

    def __init__(self, cause: ImportError) -> None:
        self.cause = f"see {BUILD_LOG}" if BUILD_LOG.exists() else str(cause)

    def __getattr__(self, name: str) -> object:
        if name.startswith("__"):
            raise AttributeError(name)
        raise ImportError(
            f"this needs dualgraph's compiled extension, which is missing ({self.cause}). "
            "Install the C++ libraries with tools/setup.sh build python, and then the package again"
        )


if TYPE_CHECKING:
    from dualgraph import _engine as compiled
else:
    if (CHECKOUT_BUILD / "python").is_dir():
        sys.modules["dualgraph"].__path__.append(str(CHECKOUT_BUILD / "python"))
    try:
        import dualgraph._engine as compiled
    except ImportError as error:
        compiled = MissingExtension(error)

__all__ = ["CHECKOUT_BUILD", "call", "compiled", "has_engine", "note"]


def has_engine() -> bool:
    return not isinstance(compiled, MissingExtension)


def note(line: str) -> None:
    """Prints what was assumed or left out, as the program does."""
    print(f"dualgraph: note: {line}", file=sys.stderr)


class ProgressLine:
    """Starts after a second. In a log, the lines grow rarer, down to one a minute."""

    def __init__(self, is_shown: bool) -> None:
        self.start = time.monotonic()
        self.due = 1.0 if is_shown else np.inf
        self.width = 0

    def note(self, line: str) -> None:
        self.erase()
        note(line)

    def progress(self, line: str) -> None:
        seconds = time.monotonic() - self.start
        if seconds < self.due:
            return
        if "ipykernel" in sys.modules or sys.stderr.isatty():
            self.width = max(self.width, len(line))
            print(f"\r{line:{self.width}}", end="", file=sys.stderr, flush=True)
            self.due = seconds + 0.2
        else:
            print(line, file=sys.stderr, flush=True)
            self.due = seconds + min(max(seconds / 2, 1), 60)

    def erase(self) -> None:
        if self.width:
            print(f"\r{'':{self.width}}\r", end="", file=sys.stderr, flush=True)
            self.width = 0


def builtin(value: object) -> object:
    """Converts NumPy values and paths to Python's built-in types, which the extension takes."""
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, list | tuple | range):
        return [builtin(item) for item in value]
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def call(function: Callable[..., T], options: Mapping[str, object], *operands: object) -> T:
    """Runs a function of the extension, with its progress and its notes on stderr."""
    line = ProgressLine(is_shown=not options.get("quiet"))
    try:
        return function({name: builtin(x) for name, x in options.items()}, line, *operands)
    finally:
        line.erase()
