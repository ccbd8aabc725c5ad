"""The ways to load a network into this process."""

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Literal, TypeVar

from numpy.typing import ArrayLike

from dualgraph.aliases import Floats, PathLike
from dualgraph.arrays import floats, refuse_type, require_path
from dualgraph.engine import call, compiled
from dualgraph.errors import InputError
from dualgraph.points import Layout
from dualgraph.pytorch import read_module

if TYPE_CHECKING:
    import torch

AnyNetwork = TypeVar("AnyNetwork", bound="LoadedNetwork")
Classes = Sequence[Hashable] | None


def affine_layers(layers: Iterable[tuple[ArrayLike, ArrayLike]]) -> list[tuple[Floats, Floats]]:
    expected = "a list with (weights [outputs, inputs], bias [outputs]) for each layer"
    if isinstance(layers, str | Mapping) or not isinstance(layers, Iterable):
        refuse_type("layers", expected, layers)
    arrays = []
    for number, layer in enumerate(layers):
        if not isinstance(layer, tuple | list) or len(layer) != 2:
            refuse_type("layers", expected, layer)
        weights, bias = (floats(f"layers[{number}]", part) for part in layer)
        if weights.ndim != 2 or bias.shape != weights.shape[:1]:
            raise InputError(
                f"`layers[{number}]` needs weights [outputs, inputs] and a bias [outputs], not the "
                f"shapes {weights.shape} and {bias.shape}"
            )
        arrays.append((weights, bias))
    return arrays


class LoadedNetwork:
    """A network's constructors, sizes and names. `Network` adds the commands."""

    def __init__(
        self,
        problem: "compiled.Problem",
        classes: Classes = None,
        features: Sequence[str] | None = None,
    ) -> None:
        if not isinstance(problem, compiled.Problem):
            refuse_type("Network", "from_torch, from_sklearn, from_arrays or read", problem)
        self._problem = problem
        self.input_shape = tuple(problem.input_shape)
        self.inputs = math.prod(self.input_shape)
        self.outputs = problem.outputs
        self.neurons = problem.neurons
        # The label of each class, and the column of a data frame for each input.
        self.classes: Classes = Layout(outputs=self.outputs, classes=classes).class_names()
        self.features = features

    def __repr__(self) -> str:
        return f"<Network: inputs {self.inputs}, neurons {self.neurons}, outputs {self.outputs}>"

    @classmethod
    def from_arrays(
        cls: type[AnyNetwork],
        layers: Iterable[tuple[ArrayLike, ArrayLike]],
        *,
        leaky_slope: float = 0,
        classes: Classes = None,
    ) -> AnyNetwork:
        """From (weights [outputs, inputs], bias) for each layer, with a ReLU between any two."""
        options = {"leaky_slope": leaky_slope}
        return cls(call(compiled.from_arrays, options, affine_layers(layers), []), classes)

    @classmethod
    def from_torch(
        cls: type[AnyNetwork],
        model: "torch.nn.Module",
        example: "torch.Tensor | ArrayLike",
        *,
        tensor: str | None = None,
        classes: Classes = None,
    ) -> AnyNetwork:
        """The module as it is now, in evaluation mode. `example` is a batch of one input."""
        return cls(read_module(model, example, tensor), classes)

    @classmethod
    def from_sklearn(
        cls: type[AnyNetwork], model: object, *, tensor: Literal[":logits"] | None = None
    ) -> AnyNetwork:
        """From a fitted MLP, alone or behind scalers in a pipeline. Its inputs are the raw ones."""
        from dualgraph.scikit_learn import read_estimator

        return cls(*read_estimator(model, tensor))

    @classmethod
    def read(
        cls: type[AnyNetwork],
        path: PathLike,
        *,
        tensor: str | None = None,
        leaky_slope: float | None = None,
        classes: Classes = None,
    ) -> AnyNetwork:
        """From any file that the program reads as a network."""
        require_path("path", path)
        options = {"network": path, "tensor": tensor, "leaky_slope": leaky_slope}
        return cls(call(compiled.read_network, options), classes)
