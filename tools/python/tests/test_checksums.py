"""Damage to a result must be refused by whatever reads it, and nothing else may be."""

import json
import os
import shlex
import shutil
import subprocess
import zlib
from pathlib import Path

import h5py
import numpy as np
import pytest

from dualgraph import Graph, InputError, Program, open_result
from dualgraph.program import find_program

KEPT = Path(__file__).parents[3] / "tests/data/formats/1"
NAMES = sorted(path.name for path in KEPT.glob("*.h5"))


def run(*words, ranks=1, folder=None):
    launcher = ["mpirun", "-n", str(ranks)] if ranks > 1 else []
    return subprocess.run(
        [*launcher, find_program(), *map(str, words)],
        cwd=folder,
        capture_output=True,
        text=True,
        timeout=120,
        env=os.environ
        | {
            "OMPI_MCA_rmaps_base_oversubscribe": "1",
            "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
        },
    )


def expect_refusal(cause, command, ranks=1, status=2):
    """Of the file bad.h5 in the working folder."""
    done = run(*command.split(), ranks=ranks)
    (line,) = (x for x in done.stderr.splitlines() if ranks == 1 or x.startswith("dualgraph: "))
    assert (done.returncode, done.stdout) == (status, ""), command
    assert "bad.h5" in line
    assert cause in line


def filled_datasets(path):
    return ["/" + name for name, shape in open_result(path).shapes().items() if all(shape)]


def flip_bit(source, offset, bit=0):
    contents = bytearray(Path(source).read_bytes())
    contents[offset] ^= 1 << bit
    Path("bad.h5").write_bytes(contents)


def damage(source, name, share=0.5):
    """Writes bad.h5, with one bit flipped that far into a dataset."""
    with h5py.File(source) as file:
        stored = file[name].id
        if file[name].chunks:
            start, size = stored.get_chunk_info(0).byte_offset, stored.get_chunk_info(0).size
        else:
            start, size = stored.get_offset(), stored.get_storage_size()
    flip_bit(source, start + int(share * size), zlib.crc32(name.encode()) % 8)


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    """A file of each format, from the commands of the kept files."""
    folder = shutil.copytree(KEPT, tmp_path_factory.mktemp("checksums") / "written")
    for name in NAMES:
        _, *words = shlex.split(open_result(KEPT / name).attrs["command_line"])
        assert run(*words, folder=folder).returncode == 0
    return folder


@pytest.fixture(autouse=True)
def _in_a_copy(written, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(written, tmp_path / "copy"))


@pytest.fixture
def cube():
    """The graph of the 15-cube, whose edges fill several blocks."""
    np.savez("cube.npz", W1=np.eye(15), b1=np.zeros(15), W2=np.ones((1, 15)), b2=np.zeros(1))
    Program().run("build", "cube.npz", output="cube.h5")
    return "cube.h5"


@pytest.mark.parametrize("path", NAMES)
def test_every_dataset_of_every_format_is_covered(path):
    open_result(path).check()
    for name in filled_datasets(path):
        damage(path, name)
        with pytest.raises(InputError, match=f"bad.h5 is damaged: {name} fails its checksum"):
            open_result("bad.h5")[name]
        with pytest.raises(InputError, match=f"{name} fails its checksum"):
            open_result("bad.h5").check()
    if not isinstance(open_result(path), Graph):
        expect_refusal(f"{name} fails its checksum", "info bad.h5")


def test_verify_reads_every_dataset():
    seen = set()
    for path in ("graph.h5", "shard-1.h5", "neighbourhood.h5", "slice.h5"):
        for name in sorted(set(filled_datasets(path)) - seen):
            seen.add(name)
            damage(path, name)
            is_problem = name.startswith(("/network", "/domain")) and name != "/domain/centre"
            expect_refusal(f"{name} fails its", "verify bad.h5 --sample 1", status=1 + is_problem)


@pytest.mark.parametrize(
    ("path", "name", "command"),
    [
        ("graph.h5", "/network/5/0/weights", "info bad.h5"),
        ("graph.h5", "/network/1/bias", "build bad.h5 --count-only"),
        ("graph.h5", "/domain/upper", "build network.json --domain bad.h5 --count-only"),
        ("graph.h5", "/domain/centre", "occupancy bad.h5 points.csv -o out.h5"),
        ("graph.h5", "/regions/nsv", "region bad.h5 --id 0 -o out.h5"),
        ("graph.h5", "/edges/pairs", "distance bad.h5 --from points.csv --to-regions 0 -o out.h5"),
        ("graph.h5", "/edges/neuron", "export bad.h5 -o out.csv"),
        ("graph.h5", "/edges/pairs", "compare merged.h5 bad.h5"),
        ("neighbourhood.h5", "/regions/rim", "export bad.h5 -o out.graphml"),
        ("shard-1.h5", "/shard/runs", "merge shard-0.h5 bad.h5 -o out.h5"),
        ("shard-1.h5", "/shard/flips", "merge shard-0.h5 bad.h5 -o out.h5"),
        ("expressivity-shard.h5", "/domain/lower", "merge bad.h5 -o out.h5"),
        ("expressivity-shard.h5", "/diagrams/h0/offsets", "merge bad.h5 -o out.h5"),
        ("region.h5", "/b", "build network.json --domain bad.h5 --count-only"),
        ("voronoi.h5", "/x", "persistence bad.h5 -o out.h5"),
    ],
)
def test_a_command_refuses_what_it_reads(path, name, command):
    damage(path, name)
    expect_refusal(f"{name} fails its checksum", command)
    assert not list(Path().glob("out.*"))


def test_ranks_agree_on_checksums_and_on_damage(cube):
    assert run("build", "cube.npz", "-o", "three.h5", ranks=3).returncode == 0
    with h5py.File(cube) as alone, h5py.File("three.h5") as three:
        assert len(alone["edges/pairs"].attrs["crc32"]) > 3
        for name in filled_datasets(cube):
            assert three[name].attrs["crc32"].tolist() == alone[name].attrs["crc32"].tolist()
    damage(cube, "/edges/neuron", 0.99)
    expect_refusal("/edges/neuron fails", "compare bad.h5 cube.h5", ranks=3)
    expect_refusal("/edges/neuron fails", "verify bad.h5", ranks=3, status=1)


def test_compressed_patterns_are_covered():
    lines = np.linspace(0, 1, 520)
    np.savez("wide.npz", W1=np.ones((520, 1)), b1=lines, W2=np.ones((1, 520)), b2=np.zeros(1))
    assert run("build", "wide.npz", "-o", "wide.h5", ranks=2).returncode == 0
    assert sorted(open_result("wide.h5").sign_vectors().sum(axis=1)) == list(range(521))
    damage("wide.h5", "/regions/nsv")
    expect_refusal("/regions/nsv", "region bad.h5 --id 0 -o out.h5")
    with pytest.raises(InputError, match="/regions/nsv"):
        open_result("bad.h5").sign_vectors()


def test_a_sample_of_a_study_is_checked():
    damage("expressivity.h5", "/diagrams/h0/points")
    with pytest.raises(InputError, match="/diagrams/h0/points fails"):
        open_result("bad.h5").diagram("h0", 4)


@pytest.mark.parametrize(
    ("path", "text", "name"),
    [
        ("graph.h5", b"dualgraph-graph", "format"),
        ("graph.h5", b"rectifier", "kind"),
        ("expressivity-shard.h5", b"exact\0", "boundary"),
    ],
)
def test_a_damaged_text_is_refused(path, text, name):
    flip_bit(path, Path(path).read_bytes().index(text) + 1)
    command = "info bad.h5" if path == "graph.h5" else "merge bad.h5 -o out.h5"
    expect_refusal(f"'{name}_crc32'", command)
    with pytest.raises(InputError, match=f"'{name}_crc32'"):
        open_result("bad.h5").check()


def test_hdf5_itself_covers_a_numeric_attribute():
    flip_bit("graph.h5", Path("graph.h5").read_bytes().index(b"layer_widths") + 40)
    expect_refusal("'nsv' in /regions cannot be opened", "info bad.h5")


def test_an_edit_on_purpose_is_left_to_the_proof():
    shutil.copy("graph.h5", "bad.h5")
    with h5py.File("bad.h5", "r+") as file:
        file["edges/neuron"][0] = (file["edges/neuron"][0] + 1) % 5
    expect_refusal("delete the attribute 'crc32'", "verify bad.h5", status=1)
    with h5py.File("bad.h5", "r+") as file:
        del file["edges/neuron"].attrs["crc32"]
    expect_refusal("the lowest that differs", "verify bad.h5", status=1)


def test_a_users_own_copy_opens_and_verify_names_what_it_left_out():
    # Copied as h5repack does it: to other places, in chunks, compressed, in the oldest format.
    with h5py.File("graph.h5") as source, h5py.File("own.h5", "w") as own:

        def copy(name, item):
            if isinstance(item, h5py.Dataset):
                own.create_dataset(name, data=item[()], compression="gzip" if item.size else None)
            else:
                own.create_group(name)
            own[name].attrs.update(item.attrs)

        source.visititems(copy)
        own.attrs.update(source.attrs, author="me")
        own["regions/colour"] = ["red", "green"]
        own["scale"] = 2.5
        del own["regions/witness"].attrs["crc32"]
        own["regions/witness"][0] = np.nan
    open_result("own.h5").check()
    assert open_result("own.h5")["scale"] == 2.5
    report = json.loads(run("verify", "own.h5", "--json").stdout)
    assert report["proven"]
    assert "not_checked" not in report
    for words in (
        "output weights",
        "1 of the witnesses",
        "measures (/regions/bounded, /regions/centre, /regions/inradius, /regions/jacobian_norm, ",
        "(/domain/centre)",
        "does not know (/regions/colour, /scale)",
        "no checksum (/regions/colour, /regions/witness, /scale)",
    ):
        assert any(words in phrase for phrase in report["also_not_checked"]), words
    text = run("verify", "own.h5").stdout
    assert all(phrase in text for phrase in report["also_not_checked"])


@pytest.mark.parametrize("path", ["graph.h5", "shard-0.h5", "neighbourhood.h5", "slice.h5"])
def test_verify_knows_what_the_program_writes(path):
    phrases = " ".join(Program().run("verify", path)["also_not_checked"])
    assert "does not know" not in phrases
    assert "no checksum" not in phrases
    assert "no checksum (all of them)" in run("verify", KEPT / path).stdout


def test_checksums_stay_out_of_the_attributes_that_python_gives():
    new, kept = open_result("graph.h5"), open_result(KEPT / "graph.h5")
    for name in ("/", "regions/nsv", "network/1"):
        assert new.attributes(name).keys() == kept.attributes(name).keys()


@pytest.mark.parametrize(
    ("path", "command"),
    [
        ("graph.h5", "build bad.h5 --count-only"),
        ("graph.h5", "build network.json --domain bad.h5 --count-only"),
        ("region.h5", "build network.json --domain bad.h5 --count-only"),
        ("voronoi.h5", "persistence bad.h5 -o out.h5"),
        ("eval.h5", "info bad.h5"),
        ("expressivity-shard.h5", "merge bad.h5 -o out.h5"),
    ],
)
def test_a_later_version_is_refused_in_every_role(path, command):
    shutil.copy(path, "bad.h5")
    with h5py.File("bad.h5", "r+") as file:
        file.attrs["format_version"] = 2
    expect_refusal("has format version 2", command)
