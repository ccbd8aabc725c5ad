"""Compares a PyTorch module with what dualgraph reads from its export."""

import copy
import io
import warnings
from collections.abc import Callable
from contextlib import redirect_stderr, suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_map

from dualgraph.aliases import Floats, PathLike
from dualgraph.engine import call, compiled
from dualgraph.errors import InputError
from dualgraph.model import Network
from dualgraph.program import Program, as_program
from dualgraph.results import Result

# The program drops these operators where they end a network.
ENDINGS = {"softmax", "log_softmax", "sigmoid", "tanh", "logsumexp", "exp", "argmax", "max"}

# The values of one of the export's outputs, or of its only one, at some points.
Outputs = Callable[[str | None, Floats], Floats]


class Unchecked(Exception):  # noqa: N818
    """The comparison could not be made."""


class Values(NamedTuple):
    outputs: list[Floats]
    logits: list[Floats]  # the input of each ending

    def pooled(self) -> Floats:
        return np.concatenate(self.outputs + self.logits)


class Recorder(TorchDispatchMode):  # type: ignore[misc]
    """Records the endings' inputs. It can also keep a module from leaving double precision."""

    def __init__(self, in_doubles: bool) -> None:
        super().__init__()
        self.in_doubles = in_doubles
        self.logits: list[torch.Tensor] = []

    def __torch_dispatch__(self, operator: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        if self.in_doubles:
            args, kwargs = tree_map(widened, (args, kwargs))
        if operator.overloadpacket.__name__.strip("_") in ENDINGS:
            self.logits.append(args[0].clone())
        result = operator(*args, **(kwargs or {}))
        return tree_map(widened, result) if self.in_doubles else result


def widened(value: Any) -> Any:
    if isinstance(value, torch.dtype) and value.is_floating_point:
        return torch.float64
    return value.double() if torch.is_tensor(value) and value.is_floating_point() else value


def copy_in_doubles(module: torch.nn.Module) -> torch.nn.Module:
    """Returns the module itself if it cannot be copied. Recorder then converts most layers."""
    with suppress(Exception):
        return copy.deepcopy(module).double()
    return module


def named_tensors(value: Any, name: str) -> list[tuple[str, torch.Tensor]]:
    """The tensors in a module's result, with names, in the exporter's order."""
    if isinstance(value, dict):
        plain = name == "output" and all(str(key).isidentifier() for key in value)
        parts = [(str(key) if plain else f"{name}_{key}", x) for key, x in value.items()]
    elif isinstance(value, tuple | list):
        parts = [(f"{name}_{index}", x) for index, x in enumerate(value)]
    else:
        return [(name, value)] if torch.is_tensor(value) else []
    return [pair for key, part in parts for pair in named_tensors(part, key)]


def output_names(module: torch.nn.Module, example: torch.Tensor) -> list[str]:
    """The keys of a dict; output_0, output_1, ... for a tuple; and otherwise output."""
    with torch.no_grad():
        result = module(example.clone() if torch.is_tensor(example) else example)
    return [name for name, _ in named_tensors(result, "output")]


def flat(tensor: torch.Tensor) -> Floats:
    return tensor.detach().cpu().double().numpy().flatten()


def values_at(module: torch.nn.Module, point: torch.Tensor, in_doubles: bool = False) -> Values:
    with torch.no_grad(), Recorder(in_doubles) as recorder:
        result = module(point.clone())
    outputs = [flat(tensor) for _, tensor in named_tensors(result, "output")]
    return Values(outputs, [flat(tensor) for tensor in recorder.logits])


def trial_points(example: torch.Tensor) -> list[torch.Tensor]:
    """The example, two points of the unit cube, and pairs on both sides of the example."""
    random = np.random.default_rng(0)
    centre = flat(example)
    points = [centre, *random.random((2, centre.size))]
    for radius in (0.1, 1, 10, 100):
        step = radius * random.standard_normal(centre.size)
        points += [centre + step, centre - step]
    return [torch.from_numpy(x).reshape(example.shape).to(example) for x in points]


def tolerance(rounded: Floats, exact: Floats) -> float:
    """It grows with the module's own rounding error, and is infinite if the shapes differ."""
    error = np.abs(rounded - exact).max() if rounded.shape == exact.shape else np.inf
    return float(1e-5 * np.abs(exact).max() + 16 * error)


def agrees(found: Floats, index: int, own: Values, precise: Values, slack: float) -> bool:
    """Whether `found` is output `index`, or the same without its ending."""
    exact = precise.outputs[index]
    limit = tolerance(own.outputs[index], exact) + slack
    if found.shape == exact.shape and np.abs(found - exact).max() <= limit:
        return True
    if not precise.logits:
        return False
    # What follows an ending may rearrange or join values, so each is looked for among all.
    pool = np.sort(precise.pooled())
    limit = tolerance(own.pooled(), precise.pooled()) + slack
    below, above = np.searchsorted(pool, [found - limit, np.nextafter(found + limit, np.inf)])
    return bool((below < above).all())


def outputs_from_program(
    export: Path, program: Program | PathLike | None, folder: Path, tensor: str | None, x: Floats
) -> Floats:
    program = as_program(program)
    try:
        # The program takes one sample of a larger batch, if it can.
        inputs = program.run("info", export, tensor=tensor)["inputs"]
        np.save(folder / "points.npy", x.reshape(-1, inputs))
        program.run("eval", export, folder / "points.npy", tensor=tensor, output=folder / "y.h5")
    except InputError as error:
        raise InputError(str(error).removeprefix(f"{export}: ")) from error
    return Result(folder / "y.h5")["outputs"]


def outputs_from_engine(export: bytes, tensor: str | None, x: Floats) -> Floats:
    network = Network(call(compiled.from_onnx, {"tensor": tensor}, export))
    return network.eval(x.reshape(-1, network.inputs))["outputs"]


def check_export(
    module: torch.nn.Module, example: torch.Tensor, names: list[str], outputs_of: Outputs
) -> None:
    """Raises InputError for a mismatch, and Unchecked if the export cannot be read."""
    if not torch.is_tensor(example):
        raise Unchecked("the example is not one tensor")
    trials = []
    wide = copy_in_doubles(module)
    for point in trial_points(example):
        # A module may refuse a point, or overflow at it.
        with suppress(Exception):
            own, precise = (
                values_at(module, point),
                values_at(wide, widened(point), in_doubles=True),
            )
            if np.isfinite(own.pooled()).all():
                trials.append((flat(point), own, precise))
    if not trials:
        raise Unchecked("the module gives no finite outputs in double precision")
    points = np.array([point for point, _, _ in trials])
    unchecked = None
    for index, name in enumerate(names):
        try:
            with redirect_stderr(io.StringIO()):
                rows = outputs_of(name if names[1:] else None, points).reshape(len(points), -1)
        except InputError as cause:
            unchecked = Unchecked(cause)
            continue
        # An output that happens to be near 0 at one point is no more accurate there.
        slack = 1e-6 * np.median(np.abs(rows).max(axis=1))
        for row, (_, own, precise) in zip(rows, trials, strict=True):
            if not agrees(row, index, own, precise, slack):
                raise InputError(
                    f"PyTorch's export is another function than the module: at a trial point, its "
                    f"'{name}' starts with {row[:4]}, and the module's with "
                    f"{own.outputs[index][:4]}. Look for a branch that depends on the input, "
                    "randomness, or an option that ONNX lacks"
                )
    if unchecked:
        raise unchecked


def compare_or_warn(
    module: torch.nn.Module, example: torch.Tensor, names: list[str], outputs_of: Outputs
) -> None:
    try:
        check_export(module, example, names, outputs_of)
    except Unchecked as cause:
        warnings.warn(f"the export was not compared with the module: {cause}", stacklevel=3)
