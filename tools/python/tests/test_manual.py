"""The manual's examples must run, and its links must lead somewhere."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from dualgraph import Program
from dualgraph.program import find_program

ROOT = Path(__file__).parents[3]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# Such examples need a cluster or a checkout.
ELSEWHERE = re.compile(r"tools/|jobs/|build/|cmake")
EXAMPLE = re.compile(
    r"^```(sh|python)\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", re.MULTILINE | re.DOTALL
)
PRELUDE = f"""
mpirun() {{ "${{@:3}}"; }}
dualgraph-plot() {{ '{sys.executable}' -m dualgraph.plot "$@"; }}
"""


def examples_in(page):
    """Each one's language, code and shown output. test_notebooks.py runs the long examples."""
    text = page.read_text().split("\n## Example:")[0]
    return [x for x in EXAMPLE.findall(text) if not ELSEWHERE.search(x[1])]


def is_shown(output, shown):
    """Whether the manual shows this output, where a line of three dots stands for any lines."""
    pattern = "(?:.*\n)+".join(re.escape(part) for part in shown.split("...\n"))
    return re.fullmatch(pattern, output) is not None


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The tutorial's folder, with its graph, as the working folder."""
    monkeypatch.chdir(shutil.copytree(ROOT / "docs/tutorial", tmp_path / "moons"))
    Path("tests").symlink_to(ROOT / "tests")
    Program().run("build", "moons.onnx", box="-2:3,-1.5:2", output="graph.h5")
    monkeypatch.setenv("PATH", str(Path(find_program()).parent), prepend=os.pathsep)
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "tools/python"))
    monkeypatch.setenv("OMPI_MCA_rmaps_base_oversubscribe", "1")
    monkeypatch.setenv("PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe")


@pytest.mark.parametrize("page", [x for x in PAGES if examples_in(x)], ids=lambda x: x.name)
@pytest.mark.usefixtures("folder")
def test_examples_run_and_print_what_is_shown(page, capsys):
    names = {}
    for language, code, shown in examples_in(page):
        if "import torch" in code:
            pytest.importorskip("torch")
        if language == "python":
            exec(code, names)
            output = capsys.readouterr().out
        else:
            done = subprocess.run(["bash", "-ec", PRELUDE + code], capture_output=True, text=True)
            assert done.returncode == 0, code + done.stderr
            output = done.stdout
        assert not shown or is_shown(output, shown), output


@pytest.mark.parametrize("name", ["decimals", "zero-bias", "wide-input"])
def test_the_five_lines_give_the_neighbours_in_a_compact_graph(name, build):
    (block,) = (code for _, code, _ in examples_in(ROOT / "docs/files.md") if "facets" in code)
    lines = block.split("\n\n")[1]
    assert len(lines.splitlines()) == 5
    matrix = build(name).to_scipy()
    graph = build(name, compact=True)
    names = {"numpy": np, "nsv": graph["regions/nsv"], "facets": graph["regions/facets"]}
    names["jumps"] = graph["edges/jumps"]
    for i in range(graph.regions):
        exec(lines, names := names | {"i": i})
        assert sorted(names["neighbours"]) == sorted(matrix[i].indices)


@pytest.mark.parametrize("name", ["in_memory", "files/from_file"])
def test_the_library_page_shows_the_tested_example(name):
    example = (ROOT / f"tests/packaging/example/{name}.cpp").read_text()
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
