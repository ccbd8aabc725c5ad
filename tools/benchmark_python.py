"""Times the Python package in its own process: a small graph, affine maps, and figures."""

import argparse
import io
import statistics
import time
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

import numpy as np

from dualgraph import Graph, Network
from dualgraph.aliases import Floats
from dualgraph.plot import draw

BENCH = Path(__file__).parents[1] / "tests/data/bench"


def show(job: str, regions: int, call: Callable[[], object], runs: int) -> None:
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    print(f"{job:<48}{regions:>10,}{1000 * statistics.median(times):>12.2f}", flush=True)


def random_layers(*widths: int) -> list[tuple[Floats, Floats]]:
    random = np.random.default_rng(0)
    return [
        (random.normal(0, (2 / inputs) ** 0.5, (outputs, inputs)), random.normal(0, 0.1, outputs))
        for inputs, outputs in pairwise(widths)
    ]


def time_small_graph() -> None:
    arrays = np.load(BENCH / "random-2-8-8-1.npz")
    layers = [(arrays[f"W{layer}"], arrays[f"b{layer}"]) for layer in (1, 2, 3)]

    def graph() -> Graph:
        return Network.from_arrays(layers).graph(box=(-1, 1))

    show("graph of 2-8-8-1 from arrays", graph().regions, graph, 1000)


def time_affine_maps() -> None:
    for widths in [(2, 84, 84, 84, 1), (4, 14, 14, 3), (196, 8, 8, 10)]:
        graph = Network.from_arrays(random_layers(*widths)).graph(box=(-1, 1))
        show(f"affine_maps() of {'-'.join(map(str, widths))}", graph.regions, graph.affine_maps, 9)


def time_slice(name: str, network: Network, corners: Floats, box: tuple[float, float]) -> None:
    graph = network.graph(slice=corners, box=box, quiet=True)

    def figure() -> None:
        draw(graph, color="class", metric="input").savefig(io.BytesIO(), format="png", dpi=120)

    show(f"slice of {name} as a PNG", graph.regions, figure, 3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-e", type=Path, metavar="FOLDER", help="holds the CNNs, at any depth")
    folder = parser.parse_args().e
    print(f"{'job':<48}{'regions':>10}{'median, ms':>12}")
    time_small_graph()
    time_affine_maps()
    dense = Network.from_arrays(random_layers(784, 256, 256, 256, 10))
    time_slice("784-256-256-256-10", dense, np.random.default_rng(0).random((3, 784)), (-1, 2))
    for name in ("cnn-avgpool", "cnn-maxpool") if folder else ():
        images = np.load(next(folder.rglob("fashion_test_first100.npz")))["x"][:3] / 255
        time_slice(name, Network.read(next(folder.rglob(f"{name}.onnx"))), images, (0.2, 0.325))


if __name__ == "__main__":
    main()
