"""The package's errors, and how its commands report them."""

import argparse
import sys
from collections.abc import Callable, Sequence
from typing import NoReturn


class InputError(ValueError):
    """Bad input or usage: status 2 of a command."""


class ArgumentError(InputError, TypeError):
    """An argument is not of the type that its message names."""


class ProgramError(RuntimeError):
    """The dualgraph program or a job failed, or was stopped, for another reason than its input."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status

    def __reduce__(self) -> tuple[type, tuple[str, int]]:
        """So that it can come back from a pool of processes."""
        return type(self), (str(self), self.status)


class CommandLine(argparse.ArgumentParser):
    """A parser that runs a command, and ends as the program does: one line and a status."""

    def __init__(self, name: str, description: str) -> None:
        super().__init__(prog=name, description=description, allow_abbrev=False)

    def error(self, message: str) -> NoReturn:
        raise InputError(message)

    def run(self, job: Callable[[argparse.Namespace], None], words: Sequence[str] | None) -> int:
        try:
            job(self.parse_args(words))
        except InputError as error:
            return self._report(error, 2)
        except (ProgramError, OSError, ImportError) as error:
            return self._report(error, 1)
        return 0

    def _report(self, error: Exception, status: int) -> int:
        print(f"{self.prog}: {' '.join(str(error).split())}", file=sys.stderr)
        return status
