"""Where a result is stored: in a file, which never stays open, or in the extension's memory."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn, cast

import h5py
import numpy as np

from dualgraph.aliases import Array, PathLike
from dualgraph.checksums import check_blocks, checked_attributes, checked_rows, checked_values
from dualgraph.engine import call, compiled
from dualgraph.errors import InputError


def attributes_of(item: h5py.HLObject) -> dict[str, Any]:
    """With text as str, and numbers and arrays as Python's numbers and lists."""
    return {
        name: value.decode(errors="replace")
        if isinstance(value, bytes)
        else np.asarray(value).tolist()
        for name, value in checked_attributes(item).items()
    }


class FileStore:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.name = str(path)
        self.operand = bytes(path)

    @contextmanager
    def file(self) -> Iterator[h5py.File]:
        if not self.path.is_file():
            raise InputError(f"there is no file {self.path}")
        try:
            with h5py.File(self.path, "r") as file:
                yield file
        except (OSError, KeyError, RuntimeError) as error:
            raise InputError(f"{self.path} is damaged or not a result: {error}") from error

    def __contains__(self, name: str) -> bool:
        with self.file() as file:
            return name in file

    def read(self, name: str, rows: tuple[int, int] | None = None) -> Array:
        with self.file() as file:
            if not isinstance(file.get(name), h5py.Dataset):
                raise InputError(f"{self.path} has no dataset {name}")
            return checked_rows(file[name], *rows) if rows else checked_values(file[name])

    def shape(self, name: str) -> tuple[int, ...]:
        with self.file() as file:
            return file[name].shape

    def shapes(self, group: str) -> dict[str, tuple[int, ...]]:
        with self.file() as file:
            names: list[str] = []
            file[group].visit(names.append)
            items = {name: file[group][name] for name in names}
            return {name: x.shape for name, x in items.items() if isinstance(x, h5py.Dataset)}

    def attributes(self, name: str) -> dict[str, Any]:
        with self.file() as file:
            return attributes_of(file[name])

    def check(self, group: str) -> None:
        def check_item(_: str, item: h5py.HLObject) -> None:
            checked_attributes(item)
            if isinstance(item, h5py.Dataset):
                check_blocks(item)

        with self.file() as file:
            check_item(group, file[group])
            file[group].visititems(check_item)

    def save(self, path: PathLike) -> None:
        target = Path(path).resolve()
        try:
            with tempfile.TemporaryDirectory(prefix="dualgraph-", dir=target.parent) as scratch:
                Path(shutil.copyfile(self.path, Path(scratch, "copy"))).replace(target)
        except OSError as error:
            raise InputError(f"cannot write {path}: {error.strerror}") from error


class MemoryStore:
    path = None
    name = "the result in memory"

    def __init__(self, datasets: "compiled.Datasets") -> None:
        self.operand = datasets

    def file(self) -> NoReturn:
        raise InputError("the result is in memory; `save` writes its file")

    def __contains__(self, name: str) -> bool:
        return name in self.operand

    def _member(self, name: str) -> "compiled.Datasets":
        if name not in self.operand:
            raise InputError(f"{self.name} has no {name}")
        return self.operand[name]

    def read(self, name: str, rows: tuple[int, int] | None = None) -> Array:
        if name not in self.operand or (dataset := self.operand[name]).dtype is None:
            raise InputError(f"{self.name} has no dataset {name}")
        values = np.frombuffer(cast(bytes, dataset), dataset.dtype).reshape(dataset.shape)
        return (values[slice(*rows)] if rows else values).copy()

    __getitem__ = read

    def shape(self, name: str) -> tuple[int, ...]:
        return tuple(self._member(name).shape)

    def shapes(self, group: str) -> dict[str, tuple[int, ...]]:
        return {name: self.shape(f"{group}/{name}") for name in self._member(group).dataset_paths()}

    def attributes(self, name: str) -> dict[str, Any]:
        return self._member(name).attributes()

    def check(self, group: str) -> None:
        """Only a file has checksums."""
        self._member(group)

    def save(self, path: PathLike) -> None:
        call(compiled.save, {"result": self.operand, "path": path})
