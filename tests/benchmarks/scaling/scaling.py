"""Builds a network's graph on a simulated cluster of several sizes, and prints the times."""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np

Run = dict[str, Any]

PLATFORM = Path(__file__).with_name("cluster.xml")
STAGES = {"search": "Search", "look_up": "Edge look-up"}


def weights_of(network: Path) -> str:
    """The simulator cannot be linked with HDF5, and so not with the library's readers."""
    with np.load(network) as arrays:
        layers = range(1, len(arrays) // 2 + 1)
        return json.dumps([[arrays[f"W{n}"].tolist(), arrays[f"b{n}"].tolist()] for n in layers])


def simulate(options: argparse.Namespace, ranks: int) -> Run:
    print(f"simulating {ranks} ranks", file=sys.stderr)
    arguments = [options.program, PLATFORM, ranks, options.round_bytes, "--log=root.thres:warning"]
    output = subprocess.run(
        [str(argument) for argument in arguments],
        input=weights_of(options.network),
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    ).stdout
    return {"network": options.network.name, **json.loads(output)}


def collect(options: argparse.Namespace) -> list[Run]:
    """A run takes minutes, so each is kept as soon as it ends."""
    runs = []
    if options.keep and options.keep.exists():
        runs = [json.loads(line) for line in options.keep.read_text().splitlines()]
    setting = (options.network.name, options.round_bytes)
    known = {run["ranks"]: run for run in runs if (run["network"], run["round_bytes"]) == setting}
    for ranks in options.ranks:
        if ranks not in known:
            known[ranks] = simulate(options, ranks)
            if options.keep:
                with options.keep.open("a") as file:
                    print(json.dumps(known[ranks]), file=file)
    return [known[ranks] for ranks in sorted(options.ranks)]


def check(runs: list[Run], expected: list[int] | None) -> None:
    graphs = {run["ranks"]: (run["regions"], run["edges"], run["checksum"]) for run in runs}
    if len(set(graphs.values())) > 1:
        sys.exit(f"the regions, edges or checksum depend on the ranks: {graphs}")
    counts = [runs[0]["regions"], runs[0]["edges"]]
    if expected and counts != expected:
        sys.exit(f"expected {expected} regions and edges, and found {counts}")


def efficiency(run: Run, first: Run, stage: str) -> float:
    """The core time of the first run over that of this one."""
    return first["ranks"] * first[stage]["seconds"] / (run["ranks"] * run[stage]["seconds"])


def at_work(run: Run, stage: str) -> float:
    """The share of the core time in which ranks compute."""
    return run[stage]["computing_seconds"] / (run["ranks"] * run[stage]["seconds"])


def figures(run: Run, first: Run) -> dict[str, str]:
    search, look_up = run["search"], run["look_up"]
    return {
        "Ranks": f"{run['ranks']:,}",
        "Search, seconds": f"{search['seconds']:#.3g}",
        "- efficiency": f"{100 * efficiency(run, first, 'search'):.0f} %",
        "- time spent computing": f"{100 * at_work(run, 'search'):.0f} %",
        "- computing, µs a region": f"{1e6 * search['computing_seconds'] / run['regions']:.2f}",
        "- steals": f"{run['steals']:,}",
        "- messages": f"{search['messages']:,}",
        "- most messages to one rank": f"{search['most_letters']:,}",
        "Numbering, seconds": f"{run['numbering']['seconds']:.4f}",
        "Edge look-up, seconds": f"{look_up['seconds']:#.3g}",
        "- efficiency ": f"{100 * efficiency(run, first, 'look_up'):.0f} %",
        "- time spent computing ": f"{100 * at_work(run, 'look_up'):.0f} %",
        "- computing, ns an edge": f"{1e9 * look_up['computing_seconds'] / run['edges']:.0f}",
        "- rounds": f"{run['rounds']:,}",
        "- messages ": f"{look_up['messages']:,}",
        "- bytes sent for each edge": f"{look_up['bytes'] / run['edges']:.1f}",
    }


def print_table(runs: list[Run]) -> None:
    columns = [figures(run, runs[0]) for run in runs]
    lines = [" | ".join([name.strip(), *(each[name] for each in columns)]) for name in columns[0]]
    print(f"{runs[0]['regions']:,} regions and {runs[0]['edges']:,} edges, in simulated time\n")
    print(f"| {lines[0]} |\n|---|{'--:|' * len(runs)}")
    print("\n".join(f"| {line} |" for line in lines[1:]))


def plot(runs: list[Run], path: Path) -> None:
    from matplotlib.figure import Figure

    first = runs[0]
    ranks = np.array([run["ranks"] for run in runs])
    figure = Figure(figsize=(8, 3.3), constrained_layout=True)
    network = Path(first["network"]).stem
    figure.suptitle(f"Simulated scaling: {network}, {first['regions']:,} regions")
    times, shares = figure.subplots(1, 2)
    for stage, name in STAGES.items():
        seconds = [run[stage]["seconds"] for run in runs]
        (line,) = times.loglog(ranks, seconds, "o-", label=name)
        times.loglog(ranks, seconds[0] * ranks[0] / ranks, ":", color=line.get_color())
        shares.semilogx(ranks, [100 * efficiency(run, first, stage) for run in runs], "o-")
    times.plot([], [], ":", color="grey", label="Perfect scaling")
    times.legend()
    times.set_ylabel("Simulated seconds")
    shares.set_ylabel(f"Efficiency, % of that at {first['ranks']} ranks")
    shares.set_ylim(bottom=0, top=1.05 * shares.get_ylim()[1])
    for axes in (times, shares):
        axes.set_xticks(ranks, [f"{count:,}" for count in ranks])
        axes.set_xticks([], minor=True)
        axes.set_xlabel("Simulated ranks")
        axes.grid(alpha=0.3)
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="scaling_benchmark")
    parser.add_argument("network", type=Path, help="an .npz with W1, b1, W2, b2, ... and ReLUs")
    parser.add_argument("--ranks", type=int, nargs="+", default=[16, 64, 256, 1024])
    parser.add_argument(
        "--round-bytes",
        type=int,
        default=2 << 20,
        help="a rank's memory for a round of the look-up; all ranks share this machine's",
    )
    parser.add_argument("--expect", type=int, nargs=2, metavar=("REGIONS", "EDGES"))
    parser.add_argument("--keep", type=Path, help="a file of runs, which are not repeated")
    parser.add_argument("--plot", type=Path, help="the image to write")
    options = parser.parse_args()
    runs = collect(options)
    check(runs, options.expect)
    print_table(runs)
    if options.plot:
        plot(runs, options.plot)


if __name__ == "__main__":
    main()
