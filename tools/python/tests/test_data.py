"""Data sets and domains as h5py, NumPy and SciPy write them."""

import gzip
import tarfile
from pathlib import Path

import h5py
import numpy as np
import pytest
import scipy.io
import scipy.sparse

from dualgraph import InputError, Program, open_result

X = np.array([[0.5, -1.25], [4, 3], [7, 8]])
Y = np.array([0, 1, 1])


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The working folder, with a network whose outputs are its inputs, and data in `sub`."""
    monkeypatch.chdir(tmp_path)
    Path("id.json").write_text('{"layers": [{"weights": [[1, 0], [0, 1]]}]}')
    Path("sub").mkdir()
    save("sub/source.h5", x=X, y=Y)


def save(name, userblock_size=0, attrs=(), **members):
    with h5py.File(name, "w", userblock_size=userblock_size) as file:
        for path, member in members.items():
            file[path] = member
            if attrs:
                file[path].attrs.update(attrs)
    return name


def gzipped(name):
    Path(f"{name}.gz").write_bytes(gzip.compress(Path(name).read_bytes()))
    return f"{name}.gz"


def evaluate(data, output="out.h5", **options):
    return Program().run("eval", "id.json", data, output=output, **options)


def check(data, **options):
    assert evaluate(data, **options)["correct"] == 2
    np.testing.assert_array_equal(open_result("out.h5")["outputs"], X)


def check_refused(cause, data, **options):
    with pytest.raises(InputError, match=cause):
        evaluate(data, **options)


def domain_of(file, network="id.json", output="graph.h5"):
    return Program().run("build", network, domain=file, output=output)["domain"]


def test_links_are_followed_and_their_files_kept():
    save("sub/middle.h5", y=h5py.ExternalLink("source.h5", "y"))
    links = {"x": h5py.SoftLink("raw"), "data": h5py.SoftLink("raw"), "loop": h5py.SoftLink("/")}
    data = save("sub/links.h5", raw=X, y=h5py.ExternalLink("middle.h5", "y"), **links)
    check(data)
    check(gzipped(data))
    for file in ("sub/middle.h5", "sub/source.h5"):
        check_refused("an input of this job", data, output=file)
    check(save("parts.h5", test=h5py.ExternalLink("sub/source.h5", "/"), x_train=-X), part="test")


def test_what_cannot_be_opened_is_named(capsys):
    lost = h5py.ExternalLink("lost.h5", "x")
    check_refused("'x'.*cannot be opened", save("a.h5", x=lost, y=X))
    check_refused("'y'.*cannot be opened", save("a.h5", x=X, y=lost))
    check_refused("'train' cannot be opened", save("a.h5", train=lost, x_test=X))
    check(save("a.h5", x=X, y=Y, old=lost))
    assert "'old' is not read" in capsys.readouterr().err


def test_labels_are_not_taken_for_points():
    check_refused("--array among: y", save("a.h5", x=np.dtype(float), y=X))
    np.save("x.npy", X)
    check("x.npy", labels=save("a.h5", y=Y))


def test_a_broken_link_to_labels_is_named():
    np.save("images.npy", X)
    Path("labels.npy").symlink_to("lost.npy")
    check_refused("labels.npy: cannot be read", "images.npy")
    assert evaluate("images.npy", labels="none")["points"] == 3


def test_a_damaged_dataset_is_not_passed_over():
    with h5py.File(save("a.h5", x=X, y=X)) as file:
        header = h5py.h5o.get_info(file["x"].id).addr
    with Path("a.h5").open("r+b") as file:
        file.seek(header)
        file.write(b"\x09")
    check_refused("'x'.*cannot be opened", "a.h5")


def test_values_in_other_files_must_be_there():
    layout = h5py.VirtualLayout(X.shape, X.dtype)
    source = h5py.VirtualSource("source.h5", "x", X.shape)
    layout[:1], layout[1:] = source[:1], source[1:]
    with h5py.File("sub/virtual.h5", "w") as file:
        file.create_virtual_dataset("x", layout)
        file.create_dataset("y", data=Y, external="y.raw")
    check("sub/virtual.h5")
    for file in ("sub/source.h5", "y.raw"):
        check_refused("an input of this job", "sub/virtual.h5", output=file)
    Path("y.raw").write_bytes(b"")
    check_refused("y.raw, which is missing or cut off", "sub/virtual.h5")
    save("sub/source.h5", x=X[:2])
    check_refused("too small", "sub/virtual.h5")
    Path("sub/source.h5").unlink()
    check_refused("its source 'x' in source.h5", "sub/virtual.h5")


def test_matlab_files():
    numeric = {"MATLAB_class": np.bytes_("double")}
    data = save("a.mat", 512, numeric, x=X.T, y=Y[None])
    check(data)
    check(gzipped(data))
    domain = save("d.mat", 4096, numeric, A=np.array([[0, 1], [-1, 0]]).T, b=[[2, 3]])
    assert domain_of(domain) == "[-3, inf] x [-inf, 2]"
    check_refused("class 'char'", save("a.mat", 512, {"MATLAB_class": np.bytes_("char")}, x=X.T))
    scipy.io.savemat("old.mat", {"x": X})
    check_refused("-v7.3", "old.mat")


def test_packed_and_missing_values():
    packed = save("a.h5", attrs={"scale_factor": 0.25}, x=4 * X)
    check_refused("scale_factor", packed)
    check_refused("scale_factor", packed, mean=1)
    check(packed, scale=0.25, labels="sub/source.h5")
    check_refused("row 1 .* missing", save("a.h5", attrs={"_FillValue": [3.0]}, x=X))


def test_containers_are_not_taken_for_their_first_array():
    scipy.sparse.save_npz("sparse.npz", scipy.sparse.csr_matrix(np.eye(2)))
    check_refused("sparse matrix", "sparse.npz")
    with tarfile.open("a.tar", "w", format=tarfile.USTAR_FORMAT) as archive:
        archive.add("sub/source.h5")
    check_refused("tar archive", "a.tar")


def test_half_spaces_in_hdf5(capsys):
    save("sub/b.h5", b=[2])
    domain = save("d.h5", A=[[1, 0]], b=h5py.ExternalLink("sub/b.h5", "b"), x=X)
    assert domain_of(domain) == "[-inf, 2] x [-inf, inf]"
    assert "not 'x'" in capsys.readouterr().err
    with pytest.raises(InputError, match="an input of this job"):
        domain_of(domain, output="sub/b.h5")
    with pytest.raises(InputError, match="'lower'"):
        domain_of(save("d.h5", A=[[1, 0]], b=[2], lower=[0, 0]))


def test_vnnlib_2_must_have_the_layout_of_the_input():
    config = """{"class_name": "Sequential", "config": {"layers": [
        {"class_name": "Flatten", "config": {"name": "f", "batch_input_shape": [null, 2, 3]}}]}}"""
    with h5py.File("net.h5", "w") as file:
        file.attrs["model_config"] = config
        file.create_group("model_weights")
    text = "(declare-network n (declare-input X Real [{}])) (assert (= X[0,1,0] 5))"
    Path("p.vnnlib").write_text(text.format("1,2,3"))
    assert domain_of("p.vnnlib", "net.h5").split(" x ")[3] == "[5, 5]"
    Path("p.vnnlib").write_text(text.format("1,3,2"))
    with pytest.raises(InputError, match="declares an input of the shape"):
        domain_of("p.vnnlib", "net.h5")


def test_every_form_may_be_gzipped():
    np.savez("a.npz", x=X, y=Y)
    np.save("x.npy", X)
    np.savetxt("y.txt", Y)
    check(gzipped("a.npz"))
    check(gzipped("x.npy"), labels=gzipped("y.txt"))
    np.savez("d.npz", A=[[1, 0]], b=[2])
    Path("d.json").write_text('{"A": [[1, 0]], "b": [2]}')
    Path("d.vnnlib").write_text("(declare-network n (declare-input X Real [2]))(assert (< X[0] 2))")
    for file in ("d.npz", "d.json", "d.vnnlib", save("d.h5", A=[[1, 0]], b=[2])):
        assert domain_of(gzipped(file)) == "[-inf, 2] x [-inf, inf]"
    Path("job.cfg").write_bytes(b"# mixed line ends\rbox = 0:1\r\ncount-only\n")
    assert Program().run("build", "id.json", config=gzipped("job.cfg"))["domain"] == "[0, 1]^2"


def test_the_second_table_of_a_command_follows_the_first(root):
    np.savetxt("a.csv", np.c_[X, Y], delimiter=",", header="width,height,label")
    np.savetxt("b.csv", np.c_[Y, X[:, ::-1]], delimiter=",", header="label,height,width")
    report = Program().run("generalization", "id.json", train="a.csv", test="b.csv", output="g.h5")
    assert report["test"]["correct"] == 2
    network = root / "tests/data/exact/generic-2d.npz"
    Program().run("build", network, output="graph.h5")
    ends = {"from": "a.csv", "to": "b.csv"}
    Program().run("distance", "graph.h5", pairwise=True, output="d.h5", **ends)
    assert not open_result("d.h5")["bin"].any()
    report = Program().run("persistence", "a.csv", to="b.csv", std="1,4", output="p.h5")
    assert report["h0"]["wasserstein"] == 0


def table(name, header, rows=slice(None)):
    np.savetxt(name, np.c_[X, Y][rows], delimiter=",", header=header, comments="")
    return name


@pytest.mark.parametrize("names", ["height (cm),width (cm)", "depth,width", "h,w"])
def test_tables_with_misplaced_names_are_refused(names):
    train = table("a.csv", "width,height,label", slice(1))
    test = table("b.csv", f"{names},label", slice(1, 3))
    check_refused("cannot be matched by name", "a.csv,b.csv")
    options = {"train": train, "test": test, "output": "g.h5"}
    with pytest.raises(InputError, match="cannot be matched by name"):
        Program().run("generalization", "id.json", **options)


def test_an_order_of_columns_that_cannot_be_checked_is_noted(capsys):
    def notes(data, **options):
        check(data, **options)
        return capsys.readouterr().err

    for names in ("height,width", "x1,x0", "x10,x2", "y,x"):
        data = table("a.csv", f"{names},label")
        assert f"the columns {names.replace(',', ', ')}, in this order" in notes(data)
    for names in ("x,y", "x9,x10"):
        assert not notes(table("a.csv", f"{names},label"))
    table("a.csv", "a,b,label", slice(1))
    table("b.csv", "p,q,label", slice(1, 3))
    assert "b.csv: the columns are taken by position" in notes("a.csv,b.csv")
    table("b.csv", "", slice(1, 3))
    assert "b.csv: has no header" in notes("a.csv,b.csv", labels="last")


def test_unreadable_rows_are_not_all_taken_for_headings():
    Path("a.csv").write_text("1D0,2D0\n3D0,4D0\n")
    check_refused("no rows of numbers", "a.csv")
