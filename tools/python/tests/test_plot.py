from pathlib import Path

import h5py
import numpy as np
import pytest

from dualgraph import InputError, Program, open_result
from dualgraph.plot import PlotOptions, draw
from dualgraph.plot.command import main


@pytest.mark.parametrize(("ending", "start"), [("png", b"\x89PNG"), ("pdf", b"%PDF")])
def test_the_name_chooses_the_format(build, tmp_path, ending, start):
    figure = tmp_path / f"figure.{ending}"
    path = build("generic-2d").path.rename(tmp_path / "$^$.h5")
    assert main([str(path), "-o", str(figure), "--window", "-1:1"]) == 0
    assert figure.read_bytes().startswith(start)


def test_two_inputs_give_a_vertex_for_each_region(build):
    graph = build("generic-2d", box="-2:2")
    *_, edges, vertices = draw([graph.path]).axes[0].collections
    assert len(edges.get_segments()) == graph.edges
    assert len(vertices.get_offsets()) == graph.regions


def test_more_inputs_give_the_degrees(build):
    graph = build("braid-5")  # The permutohedron: every region has 4 neighbours.
    shares, bins, _ = draw([graph.path]).axes[0].patches[0].get_data()
    assert (shares.tolist(), bins.tolist()) == ([1], [3.5, 4.5])


def test_a_path_goes_round_a_false_edge(build):
    graph = build("non-neighbours")
    signs = graph.sign_vectors()
    one_bit_apart = (signs[:, None] != signs).sum(axis=2) == 1
    ends = np.argwhere(one_bit_apart & (graph.to_scipy().toarray() == 0))[0].tolist()
    (path,) = draw([graph.path], PlotOptions(path=ends)).axes[0].lines
    assert len(path.get_xdata()) >= 4


@pytest.mark.parametrize("most_exact_regions", [10**6, 0])  # Drawn exactly, and in floating point.
def test_data_are_read_as_the_commands_read_them(build, tmp_path, monkeypatch, most_exact_regions):
    def dots(data, **options):
        collections = draw(graph, data=data, **options).axes[0].collections
        (found,) = (x for x in collections if len(x.get_offsets()) == 3)
        return found.get_offsets().tolist(), found.get_facecolor().tolist()

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("dualgraph.plot.graphs.MOST_EXACT_REGIONS", most_exact_regions)
    graph, x = build("generic-2d", box="-2:2"), [[0.5, 1], [-1, 0], [1, -1.5]]
    np.savez("points.npz", x=x, y=[0, 1, 0])
    np.save("points.npy", x)
    Path("points.csv").write_text("x,y,label\n0.5,1,0\n-1,0,1\n1,-1.5,0\n")
    Path("kinds.csv").write_text("kind,x,y\n0,0.5,1\n1,-1,0\n0,1,-1.5\n")
    assert dots("points.csv") == dots("kinds.csv", labels="kind") == dots("points.npz")
    assert dots("points.npy")[0] == x
    assert main([str(graph.path), "--data", "kinds.csv", "--labels", "kind", "-o", "a.png"]) == 0


def test_a_table_has_the_fixed_inputs_too(build, tmp_path):
    graph, table = build("braid-5", box="0.1:0.1,0:1,0.5:0.5,0:1,0.9:0.9"), tmp_path / "points.csv"
    table.write_text("0.1,0.25,0.5,0.75,0.9\n")
    assert draw(graph, data=table).axes[0].collections[-1].get_offsets().tolist() == [[0.25, 0.75]]
    graph.features = list("abcde")
    with pytest.raises(InputError, match="without the network's `classes` and `features`"):
        draw(graph, data=table)


def test_bad_input_gets_one_line(build, tmp_path, refusal):
    flat, wide = build("generic-2d", box="-1:1").path, build("braid-5").path
    figure, text, other, cut = (tmp_path / x for x in ("old.png", "text", "other.h5", "cut.h5"))
    figure.write_text("kept")
    text.write_text("words")
    h5py.File(other, "w").close()
    cut.write_bytes(flat.read_bytes()[:3000])
    edited = build("non-neighbours").path
    with h5py.File(edited, "r+") as file:
        file["edges/pairs"][0, 1] = 1000
        del file["edges/pairs"].attrs["crc32"]
    for cause, *words in [
        ("do not fit", edited),
        ("no file", tmp_path / "absent.h5"),
        ("not a result", text),
        ("not a result", other),
        ("damaged", cut),
        ("free inputs", wide, "--kind", "regions"),
        ("not 'roc'", flat, "--kind", "roc"),
        ("LO:HI", flat, "--window", "1"),
        ("LO < HI", flat, "--window", "1:0"),
        ("no region", flat, "--window", "5:6"),
        ("regions 0 to", flat, "--path", 0, 10**6),
        (str(text), flat, "--data", text),
        ("unrecognized", flat, "--colour"),
        (".png, .pdf, .svg", flat, "-o", tmp_path / "figure.jpg"),
        ("folder", flat, "-o", tmp_path / "absent/figure.png"),
    ]:
        assert cause in refusal(main, "-o", figure, *words)
    assert figure.read_text() == "kept"


def test_the_three_groups_of_a_generalization(tmp_path):
    # The class is 1 where x > 0. One test point is right, one wrong, and class 2 has no target.
    np.savez(
        tmp_path / "net.npz", W1=[[1], [-1]], b1=[0, 0], W2=[[0, 1], [1, 0], [0, 0]], b2=[0] * 3
    )
    np.savez(tmp_path / "train.npz", x=[[-1], [1]], y=[0, 1])
    np.savez(tmp_path / "test.npz", x=[[2], [4], [-7]], y=[1, 0, 2])
    sets = {part: tmp_path / f"{part}.npz" for part in ("train", "test")}
    Program().run("generalization", tmp_path / "net.npz", output=tmp_path / "out.h5", **sets)
    result = open_result(tmp_path / "out.h5")
    assert [x.tolist() for x in result.groups("euclidean").values()] == [[1], [5], [3, 6]]
    hamming, _, roc = draw([result.path]).axes
    (label_free,) = roc.child_axes
    roc.figure.draw_without_rendering()
    assert roc.bbox.x1 < label_free.bbox.x0 < label_free.bbox.x1 < roc.figure.bbox.x1
    assert len(draw([result.path], kind="roc").axes) == 1
    assert hamming.get_xlabel() == "Hamming distance"
    assert roc.lines[2].get_label() == "Euclidean, AUC 1.000"
    assert (len(roc.lines), "true label" in roc.get_title()) == (3, True)
    # The margins are 2, 4 and 7, and only the first is of a correct answer.
    assert label_free.lines[3].get_label() == "Logit margin, AUC 0.000"

    Program().run("generalization", tmp_path / "net.npz", nearest=True, output=result.path, **sets)
    assert open_result(result.path).predictors() == ["jacobian", "nearest"]
    last_curve = result.plot()[3].lines[-1]
    assert last_curve.get_label() == "To the nearest other class, AUC 0.000"


def test_distances_along_a_line(build, tmp_path):
    graph = build("one-input")  # A path, so from one end every distance occurs once.
    ends = {"from_regions": f"0-{graph.regions - 1}", "to_regions": graph.degrees().argmin()}
    Program().run("distance", graph.path, output=tmp_path / "out.h5", **ends)
    shares, _, _ = draw([tmp_path / "out.h5"]).axes[0].patches[0].get_data()
    assert shares.tolist() == [1 / graph.regions] * graph.regions
