"""Running the dualgraph program."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from dualgraph.aliases import PathLike
from dualgraph.engine import CHECKOUT_BUILD
from dualgraph.errors import InputError, ProgramError


def find_program(path: PathLike | None = None) -> str:
    """The first that is given of: `path`, $DUALGRAPH, one on PATH, and this checkout's build."""
    if named := path or os.environ.get("DUALGRAPH"):
        if found := shutil.which(os.fspath(named)):
            return found
        raise InputError(f"{named} is not a program")
    if found := shutil.which("dualgraph") or shutil.which(str(CHECKOUT_BUILD / "dualgraph")):
        return found
    raise InputError("the dualgraph program was not found: put it on PATH or set DUALGRAPH")


def option_words(options: dict[str, object]) -> list[str]:
    """count_only=True gives --count-only, and box="0:1" gives --box=0:1."""
    return [
        "--" + name.replace("_", "-") + ("" if value is True else f"={value}")
        for name, value in options.items()
        if value is not None and value is not False
    ]


class Program:
    """The program, alone or on several ranks. `launcher` replaces `mpirun -n RANKS`."""

    def __init__(
        self, path: PathLike | None = None, ranks: int = 1, launcher: Sequence[str] = ()
    ) -> None:
        if ranks < 1:
            raise InputError(f"the number of ranks must be at least 1, not {ranks}")
        if not launcher and ranks > 1:
            launcher = ["mpirun", "-n", str(ranks)]
        if launcher and not shutil.which(launcher[0]):
            raise InputError(f"the launcher {launcher[0]} was not found")
        self.words = [*launcher, find_program(path)]

    def run(self, command: str, *operands: PathLike, **options: object) -> dict[str, Any]:
        """Runs a command and returns its JSON result. The program's notes go to stderr."""
        files = [str(Path(x).absolute()) if str(x).startswith("-") else str(x) for x in operands]
        words = [*self.words, command, *files, "--json", "--quiet", *option_words(options)]
        done = subprocess.run(
            words, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace"
        )
        if done.returncode == 0:
            print(done.stderr, end="", file=sys.stderr)
            return json.loads(done.stdout)
        message = error_line(done.stderr) or f"dualgraph ended with status {done.returncode}"
        raise (
            InputError(message) if done.returncode == 2 else ProgramError(message, done.returncode)
        )


def as_program(program: Program | PathLike | None) -> Program:
    return program if isinstance(program, Program) else Program(program)


def error_line(stderr: str) -> str:
    """The program's own line, apart from its notes and the launcher's notices."""
    for line in stderr.splitlines():
        if line.startswith("dualgraph: ") and not line.startswith("dualgraph: note: "):
            return line.removeprefix("dualgraph: ")
    return stderr.strip()
