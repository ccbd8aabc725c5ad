"""From a PyTorch module to its graph."""

import inspect
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from dualgraph.aliases import PathLike
from dualgraph.errors import InputError
from dualgraph.program import Program
from dualgraph.results import Graph

if TYPE_CHECKING:
    import torch


def export_module(module: "torch.nn.Module", example: "torch.Tensor", path: PathLike) -> None:
    """Writes the module, in evaluation mode, as ONNX. `example` is a batch of one input."""
    import torch

    # The exporter that became the default in PyTorch 2.9 rewrites weights as it optimises.
    known = inspect.signature(torch.onnx.export).parameters
    exporter = {"dynamo": False} if "dynamo" in known else {}
    modes = {part: part.training for part in module.modules()}
    try:
        # Folding would round a normalisation into its convolution, which is another network.
        torch.onnx.export(
            module, (example,), str(path), opset_version=13, do_constant_folding=False, **exporter
        )
    finally:
        for part, training in modes.items():
            part.training = training


def build_graph(
    module: "torch.nn.Module",
    example: "torch.Tensor",
    output: PathLike,
    *,
    program: Program | PathLike | None = None,
    **options: object,
) -> Graph:
    """Exports the module and runs `dualgraph build` on it, with options such as box="0:1"."""
    if not isinstance(program, Program):
        program = Program(program)
    folder = Path(output).absolute().parent
    if not folder.is_dir():
        raise InputError(f"there is no folder {folder}")
    # Beside the output, since ranks on other nodes share that folder but not /tmp.
    with tempfile.TemporaryDirectory(prefix="dualgraph-", dir=folder) as scratch:
        network = Path(scratch, "module.onnx")
        export_module(module, example, network)
        program.run("build", network, output=output, **options)
    return Graph(output)
