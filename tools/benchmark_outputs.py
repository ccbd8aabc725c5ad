"""Times check, lipschitz and nearest on public networks, as whole processes on one thread.

It fails if an answer is not the known one, or if onnxruntime rejects a counterexample.
"""

import argparse
import gzip
import importlib
import importlib.util
import json
import math
import operator
import re
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

Expression = str | list["Expression"]

OPERATORS: dict[str, Callable[..., Any]] = {
    "and": lambda *terms: all(terms),
    "or": lambda *terms: any(terms),
    "<=": operator.le,
    ">=": operator.ge,
}

# The published constants by norm, with as many digits as were given.
LIPSCHITZ = [
    ("iris-4-5-5-3", "0:1", {"1": "5.958049", "2": "6.771455", "inf": "12.605086"}),
    ("sd-10-15-10-3", "0:0.1", {"1": "10.412869", "2": "9.530717", "inf": "16.274811"}),
    ("sd-10-20-15-10-3", "0:0.1", {"1": "48.048972", "2": "40.056510", "inf": "72.285698"}),
    ("sd-10-30-30-30-3", "0:0.1", {"1": "19.369311", "2": "19.462800", "inf": "39.110364"}),
    ("wine-11-12-12-1", None, {"2": "1.7433699967"}),
    ("abalone-9-16-16-1", None, {"2": "11.1216023322"}),
]


def contents(file: Path) -> bytes:
    return gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()


def expressions(tokens: Iterator[str]) -> list[Expression]:
    """Reads up to the closing bracket, or to the end."""
    items: list[Expression] = []
    while (token := next(tokens, ")")) != ")":
        items.append(expressions(tokens) if token == "(" else token)
    return items


def value_of(expression: Expression, variables: dict[str, float]) -> Any:
    if isinstance(expression, str):
        return variables[expression] if expression in variables else float(expression)
    return OPERATORS[str(expression[0])](*(value_of(term, variables) for term in expression[1:]))


def is_counterexample(network: Path, property_file: Path, point: list[float]) -> bool:
    """Whether all assertions hold for the outputs that onnxruntime computes in float32."""
    runtime = importlib.import_module("onnxruntime")
    runtime.set_default_logger_severity(3)
    session = runtime.InferenceSession(contents(network))
    (source,) = session.get_inputs()
    shape = [size if isinstance(size, int) else 1 for size in source.shape]
    outputs = session.run(None, {source.name: np.array(point, np.float32).reshape(shape)})[0]
    variables = {f"X_{index}": x for index, x in enumerate(point)}
    variables |= {f"Y_{index}": float(y) for index, y in enumerate(outputs.ravel())}
    tokens = re.findall(r"[()]|[^\s()]+", re.sub(r";.*", "", contents(property_file).decode()))
    return all(
        value_of(command[1], variables)
        for command in expressions(iter(tokens))
        if command[0] == "assert"
    )


def benchmark_of(network: Path) -> str:
    """Such as ACASXU, cartpole or tllBench."""
    return re.split(r"[._]", network.name)[0]


@dataclass
class Benchmarks:
    program: Path
    shared: Path
    time_limit: float
    failures: int = 0

    def run(self, *words: object) -> tuple[dict[str, Any], float]:
        """The JSON result, and the seconds of the whole process."""
        common = ["--json", "--quiet", "--threads=1", f"--time-limit={self.time_limit}"]
        start = time.perf_counter()
        done = subprocess.run([self.program, *map(str, words), *common], stdout=subprocess.PIPE)
        seconds = time.perf_counter() - start
        if done.returncode != 0:
            sys.exit(f"status {done.returncode} from: {' '.join(map(str, words))}")
        return json.loads(done.stdout), seconds

    def expect(self, holds: bool, complaint: str) -> None:
        if not holds:
            self.failures += 1
            print(f"FAILED: {complaint}", flush=True)

    def verdicts(self, folder: str) -> None:
        can_confirm = importlib.util.find_spec("onnxruntime") is not None
        if not can_confirm:
            print("onnxruntime is not installed, so no counterexample is confirmed")
        public = self.shared / "public"
        times: dict[str, list[tuple[float, str]]] = defaultdict(list)
        confirmed: dict[str, int] = defaultdict(int)
        for line in (public / "verdicts.tsv").read_text().splitlines():
            if not line.startswith(f"{folder}/"):
                continue
            *files, verdict, _ = line.split("\t")
            network, property_file = (public / file for file in files)
            name = f"{network.name} {property_file.name}"
            result, seconds = self.run("check", network, property_file)
            times[benchmark_of(network)].append((seconds, name))
            self.expect(result["verdict"] == verdict, f"{name}: {result['verdict']}, not {verdict}")
            if result["verdict"] == "sat" and can_confirm:
                holds = is_counterexample(network, property_file, result["input"])
                confirmed[benchmark_of(network)] += holds
                self.expect(holds, f"{name}: onnxruntime rejects {result['input']}")
        print(f"{'benchmark':<14}{'instances':>10}{'confirmed':>10}{'total, s':>10}  slowest")
        for benchmark, runs in times.items():
            total = sum(seconds for seconds, _ in runs)
            seconds, name = max(runs)
            counts = f"{benchmark:<14}{len(runs):>10}{confirmed[benchmark]:>10}"
            print(f"{counts}{total:>10.2f}  {seconds:.2f} s, {name}", flush=True)

    def all_regions(self) -> None:
        folder = self.shared / "public/acasxu"
        for name, regions in [("1_3", 53), ("2_4", 16610)]:
            network = folder / f"ACASXU_run2a_{name}_batch_2000.onnx"
            result, seconds = self.run("check", network, folder / "prop_2_narrow.vnnlib", "--all")
            print(f"check --all, {name}: {result['regions']:,} regions in {seconds:.2f} s")
            self.expect(result["complete"] and result["regions"] == regions, f"not {regions:,}")

    def lipschitz(self) -> None:
        for name, box, constants in LIPSCHITZ:
            network = self.shared / f"public/lipschitz/{name}.npz"
            domain = [f"--box={box}"] if box else []
            for norm, known in constants.items():
                result, seconds = self.run("lipschitz", network, *domain, f"--norm={norm}")
                lower, upper = result["lower"], result["upper"] or math.inf
                print(f"{name:<20}{norm:<5}{lower:>15.10f}{upper:>15.10f}{seconds:>10.2f} s")
                last_digit = 10.0 ** -len(known.partition(".")[2])
                error = max(abs(lower - float(known)), abs(upper - float(known)))
                self.expect(error <= last_digit, f"not {known}")

    def time_nearest(self, network: Path, points: Any, box: str) -> None:
        with tempfile.TemporaryDirectory() as folder:
            at, output = Path(folder, "points.npy"), Path(folder, "nearest.h5")
            np.save(at, points)
            result, seconds = self.run("nearest", network, "--at", at, f"--box={box}", "-o", output)
        each = 1000 * seconds / len(points)
        print(f"nearest, {network.stem}: {len(points)} points, {each:.2f} ms each", flush=True)
        self.expect(result["complete"], "the time limit was reached")

    def nearest(self) -> None:
        # These are the ranges of the four measurements of an iris.
        flowers = np.random.default_rng(0).uniform((4.3, 2, 1, 0.1), (7.9, 4.4, 6.9, 2.5), (150, 4))
        self.time_nearest(self.shared / "public/onnx/iris_torch25.onnx", flowers, "0:8")
        # The last 200 images of each letter were not used in training.
        letters = np.load(self.shared / "public/data/emnist_letters_test_AtoO.npz")
        rows = np.concatenate([np.flatnonzero(letters["y"] == y)[-200:] for y in range(1, 16)])
        images = letters["x"][rows[::30]].reshape(-1, 14, 2, 14, 2).mean(axis=(2, 4)) / 255
        network = self.shared / "bench/emnist-196-11-11-15.npz"
        self.time_nearest(network, images.reshape(-1, 196), "0:1")


PARTS: dict[str, Callable[[Benchmarks], None]] = {
    "acasxu": lambda benchmarks: benchmarks.verdicts("acasxu"),
    "vnncomp": lambda benchmarks: benchmarks.verdicts("vnncomp"),
    "all-regions": Benchmarks.all_regions,
    "lipschitz": Benchmarks.lipschitz,
    "nearest": Benchmarks.nearest,
}


def main() -> None:
    built = Path(__file__).parents[1] / "build/dualgraph"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="holds public/ and bench/")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}")
    parser.add_argument("-p", type=Path, default=built, metavar="PROGRAM", help="the one to time")
    parser.add_argument("-l", type=float, default=300, metavar="SECONDS", help="limits a process")
    arguments = parser.parse_intermixed_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"there is no part {min(unknown)}")
    benchmarks = Benchmarks(arguments.p.resolve(), arguments.folder, arguments.l)
    for part in arguments.parts or PARTS:
        PARTS[part](benchmarks)
    sys.exit(1 if benchmarks.failures else 0)


if __name__ == "__main__":
    main()
