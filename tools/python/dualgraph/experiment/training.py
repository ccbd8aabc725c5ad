"""The dual graph paper's networks and their training. Importing this needs PyTorch."""

import math
from collections.abc import Iterator, Sequence

import torch
from torch import nn

from dualgraph.aliases import Array
from dualgraph.errors import InputError


def classifier(
    shape: Sequence[int],
    hidden: Sequence[int],
    classes: int,
    channels: Sequence[int] = (),
    seed: int = 0,
) -> nn.Sequential:
    """3 x 3 convolutions, of which every second has stride 2, dense layers and a linear readout.

    Weights are normal with variance 2 / fan-in, and biases with variance 1e-6.
    """
    if channels and len(shape) != 3:
        raise InputError("convolutions need images of the shape [channels, rows, columns]")
    layers = []
    for index, width in enumerate(channels):
        stride = 1 + index % 2
        layers += [nn.Conv2d(shape[0], width, 3, stride, padding=1), nn.ReLU()]
        shape = [width, *(math.ceil(extent / stride) for extent in shape[1:])]
    layers.append(nn.Flatten())
    for width in hidden:
        layers += [nn.Linear(math.prod(shape), width), nn.ReLU()]
        shape = [width]
    model = nn.Sequential(*layers, nn.Linear(math.prod(shape), classes))
    random = torch.Generator().manual_seed(seed)
    for name, values in model.named_parameters():
        variance = 1e-6 if name.endswith("bias") else 2 / values[0].numel()
        values.data.normal_(0, math.sqrt(variance), generator=random)
    return model


def train(
    model: nn.Module,
    x: Array,
    y: Array,
    epochs: int,
    learning_rate: float = 1e-3,
    batch: int = 128,
    seed: int = 0,
) -> Iterator[int]:
    """Adam on the cross-entropy. Yields 0, then each finished epoch, so as to take snapshots."""
    inputs, labels = torch.as_tensor(x, dtype=torch.float32), torch.as_tensor(y, dtype=torch.long)
    optimiser = torch.optim.Adam(model.parameters(), learning_rate)
    random = torch.Generator().manual_seed(seed)
    yield 0
    for epoch in range(1, epochs + 1):
        for rows in torch.randperm(len(inputs), generator=random).split(batch):
            optimiser.zero_grad()
            nn.functional.cross_entropy(model(inputs[rows]), labels[rows]).backward()
            optimiser.step()
        yield epoch
