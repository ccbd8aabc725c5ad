"""From a PyTorch module to its network and its graph."""

import inspect
import io
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dualgraph.aliases import PathLike
from dualgraph.arrays import floats, refuse_type
from dualgraph.engine import call, compiled
from dualgraph.errors import InputError
from dualgraph.program import Program, as_program
from dualgraph.results import Graph

if TYPE_CHECKING:
    import torch


def import_torch() -> Any:
    """PyTorch is optional, so each feature that needs it starts with this."""
    try:
        import torch
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"this needs PyTorch ({error}); install it, as with 'pip install torch onnx'",
            name=error.name,
        ) from None
    return torch


@contextmanager
def evaluating(module: "torch.nn.Module") -> Iterator[None]:
    """Evaluation mode. The modes, buffers and random generators are put back afterwards."""
    import torch

    modes = {part: part.training for part in module.modules()}
    buffers = [
        (part, name, buffer, buffer.clone())
        for part in modes
        for name, buffer in part.named_buffers(recurse=False)
        if not torch.nn.parameter.is_lazy(buffer)
    ]
    with torch.random.fork_rng({x.device for x in module.parameters() if x.is_cuda}):
        try:
            module.eval()
            yield
        finally:
            module.train(modes[module])
            for part, training in modes.items():
                part.training = training
            for part, name, buffer, values in buffers:
                buffer.data = values
                setattr(part, name, buffer)


def write_onnx(
    module: "torch.nn.Module", example: "torch.Tensor", target: str | io.BytesIO
) -> list[str]:
    """Returns the names of the outputs. The module must be in evaluation mode."""
    import torch

    from dualgraph.export_check import output_names

    # The exporter that became the default in PyTorch 2.9 rewrites weights as it optimises.
    known = inspect.signature(torch.onnx.export).parameters
    exporter = {"dynamo": False} if "dynamo" in known else {}
    names = output_names(module, example)
    # Folding would round a normalisation into its convolution, which is another network.
    # PyTorch 1.13 folds whenever it is the exporter that sets the evaluation mode.
    torch.onnx.export(
        module,
        (example.clone() if torch.is_tensor(example) else example,),
        target,
        opset_version=13,
        do_constant_folding=False,
        training=torch.onnx.TrainingMode.PRESERVE,
        output_names=names,
        **exporter,
    )
    return names


def export_module(
    module: "torch.nn.Module",
    example: "torch.Tensor",
    path: PathLike,
    *,
    program: Program | PathLike | None = None,
) -> None:
    """Writes the module, in evaluation mode, as ONNX. `example` is a batch of one input.

    Raises InputError, and writes nothing, if the export is another function than the module.
    """
    import_torch()
    from dualgraph.export_check import compare_or_warn, outputs_from_program

    target = Path(path).absolute()
    # Beside the file, since ranks on other nodes share that folder but not /tmp.
    with tempfile.TemporaryDirectory(prefix="dualgraph-", dir=target.parent) as scratch:
        draft = Path(scratch, "export", target.name)
        draft.parent.mkdir()
        with evaluating(module):
            names = write_onnx(module, example, str(draft))
            outputs = partial(outputs_from_program, draft, program, Path(scratch))
            compare_or_warn(module, example, names, outputs)
        for file in draft.parent.iterdir():  # Above 2 GiB, the weights are files of their own.
            shutil.copyfile(file, target.parent / file.name)


def read_module(module: Any, example: Any, tensor: str | None) -> "compiled.Problem":
    """As `export_module`, but into the extension and with no file."""
    torch = import_torch()
    from dualgraph.export_check import compare_or_warn, outputs_from_engine

    if not isinstance(module, torch.nn.Module):
        refuse_type("model", "a torch.nn.Module", module)
    if not torch.is_tensor(example):
        example = torch.tensor(floats("example", example, "a tensor or an array"))
    if example.is_floating_point():
        example = example.to(next(module.parameters(), example))
    export = io.BytesIO()
    with evaluating(module):
        names = write_onnx(module, example, export)
        problem = call(compiled.from_onnx, {"tensor": tensor}, export.getvalue())
        compare_or_warn(module, example, names, partial(outputs_from_engine, export.getvalue()))
    return problem


def build_graph(
    module: "torch.nn.Module",
    example: "torch.Tensor",
    output: PathLike,
    *,
    program: Program | PathLike | None = None,
    **options: object,
) -> Graph:
    """Exports the module and runs `dualgraph build` on it, with options such as box="0:1"."""
    no_graph = InputError(
        "count_only writes no graph to return; for the counts, use export_module and "
        "Program().run('build', path, count_only=True)"
    )
    if options.get("count_only"):
        raise no_graph
    program = as_program(program)
    folder = Path(output).absolute().parent
    if not folder.is_dir():
        raise InputError(f"there is no folder {folder}")
    with tempfile.TemporaryDirectory(prefix="dualgraph-", dir=folder) as scratch:
        network = Path(scratch, "module.onnx")
        export_module(module, example, network, program=program)
        report = program.run("build", network, output=output, **options)
    # A config file can ask for the counts too, and the file at `output` is then an older one.
    if report["output"] is None:
        raise no_graph
    return Graph(output)
