"""The extension as a guest in Python's process."""

import itertools
import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from dualgraph import Network, engine


@pytest.fixture
def _ctrl_c_raises():
    """A process that a script starts in the background ignores the signal, as its children do."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.usefixtures("_ctrl_c_raises")
def test_ctrl_c_stops_a_job_that_shows_progress_and_holds_no_gil(random_layers, monkeypatch):
    endless = Network.from_arrays(random_layers(30, 30, 30, 1))
    has_progress = threading.Event()
    monkeypatch.setattr(
        engine.ProgressLine, "progress", lambda _, line: "found" in line and has_progress.set()
    )
    interrupter = threading.Thread(
        target=lambda: has_progress.wait(60) and os.kill(os.getpid(), signal.SIGINT)
    )
    interrupter.start()
    with pytest.raises(KeyboardInterrupt):
        endless.build(count_only=True, force=True, time_limit=90)
    interrupter.join()
    assert Network.from_arrays([([[1]], [0]), ([[1]], [0])]).graph().regions == 2


@pytest.mark.usefixtures("_ctrl_c_raises")
def test_ctrl_c_does_not_wait_for_a_step_that_cannot_stop(python):
    # The exact chart of so wide a network takes minutes.
    script = """
        import os, signal, threading, dualgraph, numpy as np
        random = np.random.default_rng(0)
        sizes = [(512, 200), (512, 512), (10, 512)]
        layers = [(random.normal(size=x), random.normal(size=x[0])) for x in sizes]
        network = dualgraph.Network.from_arrays(layers)
        threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
        try:
            network.region(np.zeros(200))
        except KeyboardInterrupt:
            print(network.eval(np.zeros(200)).points)
    """
    assert python(script) == "1\n"


def test_progress_is_one_line_in_a_notebook_and_rare_lines_in_a_log(monkeypatch, capsys):
    def shown(is_shown=True):
        monkeypatch.setattr(time, "monotonic", itertools.count(step=0.5).__next__)
        line = engine.ProgressLine(is_shown)
        for text in ("early", "a long line", "short", "last"):
            line.progress(text)
        line.erase()
        return capsys.readouterr().err

    assert (shown(), shown(False)) == ("a long line\nlast\n", "")
    monkeypatch.setitem(engine.sys.modules, "ipykernel", None)
    assert shown().split("\r") == ["", "a long line", "short      ", "last       ", " " * 11, ""]


def test_threads_of_python_and_of_the_engine_change_nothing(random_layers):
    network = Network.from_arrays(random_layers(3, 14, 14, 2))
    with ThreadPoolExecutor(4) as pool:
        graphs = list(pool.map(lambda threads: network.graph(threads=threads), [1, 2, 3, 4]))
    assert [graph.threads for graph in graphs] == [1, 2, 3, 4]
    assert all(np.array_equal(graph.pairs(), graphs[0].pairs()) for graph in graphs)


def test_subnormal_numbers_count_even_if_pytorch_flushes_them(torch):
    layers = [(np.ones((2, 1)), np.array([0, 5e-324])), (np.ones((1, 2)), np.zeros(1))]
    torch.set_flush_denormal(True)
    try:
        assert Network.from_arrays(layers).graph().regions == 3
    finally:
        torch.set_flush_denormal(False)


@pytest.mark.usefixtures("torch")
@pytest.mark.parametrize(
    "first", ["import dualgraph", "import torch, onnx, h5py; from mpi4py import MPI; MPI.Init()"]
)
def test_it_works_beside_h5py_torch_and_mpi4py(python, first):
    script = f"""
        import mpi4py
        mpi4py.rc(initialize=False, finalize=True)
        {first}
        import dualgraph, h5py, torch
        from mpi4py import MPI
        was_started = MPI.Is_initialized()
        model = torch.nn.Sequential(torch.nn.Linear(2, 3), torch.nn.ReLU(), torch.nn.Linear(3, 1))
        network = dualgraph.Network.from_torch(model, torch.zeros(1, 2))
        network.graph().save("graph.h5")
        assert MPI.Is_initialized() == was_started
        was_started or MPI.Init()
        with h5py.File("graph.h5") as file:
            proof = dualgraph.Graph("graph.h5").verify()
            print(len(file["regions/nsv"]), MPI.COMM_WORLD.allreduce(proof.regions))
        MPI.Finalize()
        print(network.graph(output="later.h5").regions)
    """
    assert python(script).split() == ["7", "7", "7"]


@pytest.mark.usefixtures("torch")
def test_it_needs_no_file_and_no_program(python):
    script = """
        import sys, dualgraph, torch
        model = torch.nn.Sequential(torch.nn.Linear(2, 3), torch.nn.ReLU(), torch.nn.Linear(3, 1))
        dualgraph.Network.from_torch(model, torch.zeros(1, 2))  # This imports all that is needed.
        events = {"subprocess.Popen", "tempfile.mkdtemp", "tempfile.mkstemp", "open"}
        sys.addaudithook(lambda event, _: event in events and print(event))
        graph = dualgraph.Network.from_torch(model, torch.zeros(1, 2)).graph()
        print(len(graph.affine_maps()[0]), graph.region(0).weights.shape)
    """
    assert python(script) == "7 (1, 2)\n"


def test_without_pytorch_its_features_say_that_they_need_it(python, root):
    script = f"""
        import contextlib, sys, dualgraph, pytest
        from dualgraph.experiment.command import main
        sys.modules["torch"] = None
        for call in (
            lambda: dualgraph.Network.from_torch(None, [[0]]),
            lambda: dualgraph.export_module(None, None, "model.onnx"),
            lambda: dualgraph.build_graph(None, None, "graph.h5"),
        ):
            with pytest.raises(ImportError, match="this needs PyTorch"):
                call()
        with contextlib.redirect_stderr(sys.stdout):
            assert main([{str(root / "config/spirals.ini")!r}]) == 1
    """
    (line,) = python(script).splitlines()
    assert line.startswith("dualgraph-experiment: this needs PyTorch")


def test_without_the_extension_it_reads_and_draws(python, build):
    build("generic-2d", box="-2:2")
    script = """
        import sys
        sys.modules["dualgraph._engine"] = None
        import dualgraph, pytest
        graph = dualgraph.open_result("generic-2d.h5")
        *_, edges, vertices = dualgraph.plot.draw([graph.path]).axes[0].collections
        print(len(edges.get_segments()), len(vertices.get_offsets()), len(graph.region(3)))
        dualgraph.plot.save_figure(graph.path, "boundary.png", boundary=True, window="0:1")
        for call in (graph.stats, lambda: graph.plot(color="class")):
            with pytest.raises(ImportError, match="compiled extension"):
                call()
    """
    assert python(script).split() == ["230", "126", "5"]
