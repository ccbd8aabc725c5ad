"""The command dualgraph-experiment."""

import argparse
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path

from dualgraph.errors import CommandLine, InputError
from dualgraph.experiment.settings import read_settings
from dualgraph.experiment.steps import STEPS, Experiment
from dualgraph.program import Program


def run_experiment(arguments: argparse.Namespace) -> None:
    settings = read_settings(arguments.config, arguments.set)
    steps = arguments.steps.split(",")
    if unknown := set(steps) - set(STEPS):
        raise InputError(f"'{min(unknown)}' is not a step; there are {', '.join(STEPS)}")
    program = Program(arguments.program, arguments.ranks, arguments.launcher)
    folder = arguments.output or Path("results", arguments.config.stem)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {folder}: {error.strerror}") from error
    experiment = Experiment(
        settings, arguments.data, folder, program, lambda line: print(line, file=sys.stderr)
    )
    for step in sorted(set(steps), key=STEPS.index):
        getattr(experiment, step)()
    if "tables" in steps:
        print((folder / "tables.md").read_text(), end="")


def main(words: Sequence[str] | None = None) -> int:
    line = CommandLine(
        "dualgraph-experiment", "Runs an experiment from data to tables and figures."
    )
    add = line.add_argument
    add("config", type=Path, metavar="CONFIG.ini", help="a file such as config/spirals.ini")
    add("-o", "--output", type=Path, metavar="FOLDER", help="default: results/CONFIG")
    add("--data", type=Path, metavar="FOLDER", help="where the official data files are")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="overrides the config")
    add("--steps", default=",".join(STEPS), help=f"some of {', '.join(STEPS)}, joined by commas")
    add("--program", help="default: $DUALGRAPH, PATH, or the checkout's build/dualgraph")
    add("--ranks", type=int, default=1, metavar="N", help="runs the program under mpirun -n N")
    add("--launcher", type=shlex.split, default=[], help="replaces mpirun, as in 'srun --mpi=pmix'")
    return line.run(run_experiment, words)
