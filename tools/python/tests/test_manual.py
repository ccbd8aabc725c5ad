"""The manual's examples must run, and its links must lead somewhere."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from torch import nn

from dualgraph import Program, export_module
from dualgraph.program import find_program

ROOT = Path(__file__).parents[3]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# Such examples need a cluster, a checkout or the user's own data.
ELSEWHERE = re.compile(r"tools/|jobs/|build/|build-fuzz|cmake|pip |mnist|fashion/")
PRELUDE = f"""
mpirun() {{ "${{@:3}}"; }}
dualgraph-plot() {{ '{sys.executable}' -m dualgraph.plot "$@"; }}
"""


def examples_in(page):
    blocks = re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
    return [
        x
        for x in blocks
        if re.search("dualgraph|h5py|sklearn", x[1]) and not ELSEWHERE.search(x[1])
    ]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Holds the files that the examples name, and is the working folder."""
    monkeypatch.chdir(tmp_path)
    Path("tests").symlink_to(ROOT / "tests")
    torch.manual_seed(0)
    model = nn.Sequential(nn.Linear(2, 9), nn.ReLU(), nn.Linear(9, 9), nn.ReLU(), nn.Linear(9, 2))
    export_module(model, torch.zeros(1, 2), "network.onnx")
    np.savez("network.npz", **model.state_dict())
    for seed, name in enumerate(("train.csv", "test.csv")):
        x = np.random.default_rng(seed).random((30, 2))
        np.savetxt(name, np.c_[x, x[:, 0] > x[:, 1]], delimiter=",", header="a,b,label")
    Program().run("build", "network.npz", box="0:1", output="graph.h5")
    monkeypatch.setenv("PATH", str(Path(find_program()).parent), prepend=os.pathsep)
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "tools/python"))
    monkeypatch.setenv("OMPI_MCA_rmaps_base_oversubscribe", "1")
    monkeypatch.setenv("PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe")


@pytest.mark.parametrize(
    "page", [x for x in PAGES if examples_in(x) and x.name != "notebooks.md"], ids=lambda x: x.name
)
@pytest.mark.usefixtures("folder")
def test_examples_run(page):
    names = {}
    for language, code in examples_in(page):
        if language == "python":
            exec(code, names)
        else:
            script = PRELUDE + code.replace("export PATH=$PWD/build:$PATH", "")
            done = subprocess.run(["bash", "-ec", script], capture_output=True, text=True)
            assert done.returncode == 0, code + done.stderr


@pytest.mark.parametrize("name", ["decimals", "zero-bias", "wide-input"])
def test_the_five_lines_give_the_neighbours_in_a_compact_graph(name, build):
    (block,) = (code for _, code in examples_in(ROOT / "docs/files.md") if "facets" in code)
    lines = block.split("\n\n")[1]
    assert len(lines.splitlines()) == 5
    matrix = build(name).to_scipy()
    graph = build(name, compact=True)
    names = {"numpy": np, "nsv": graph["regions/nsv"], "facets": graph["regions/facets"]}
    names["jumps"] = graph["edges/jumps"]
    for i in range(graph.regions):
        exec(lines, names := names | {"i": i})
        assert sorted(names["neighbours"]) == sorted(matrix[i].indices)


def test_the_library_page_shows_the_tested_example():
    example = (ROOT / "tests/packaging/example/in_memory.cpp").read_text()
    assert f"```cpp\n{example}```" in (ROOT / "docs/library.md").read_text()


def test_links_lead_somewhere():
    for page in PAGES:
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / name if name else page
            assert target.exists(), f"{page.name}: {name}"
            if anchor:
                titles = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", x).lower().replace(" ", "-") for x in titles]
                assert anchor in anchors, f"{page.name}: {name}#{anchor}"


def test_every_command_and_option_is_documented():
    def help_of(*words):
        return subprocess.check_output([find_program(), *words, "--help"], text=True)

    manual = "".join(page.read_text() for page in PAGES)
    commands = re.findall(r"^  ([a-z]+)  ", help_of(), re.MULTILINE)
    assert "expressivity" in commands
    for command in commands:
        assert f"[`{command}`]" in (ROOT / "docs/commands.md").read_text()
        for option in re.findall(r"^  .{4}(--[a-z-]+)", help_of(command), re.MULTILINE):
            assert option in manual or option.endswith("-rows"), f"{command} {option}"
