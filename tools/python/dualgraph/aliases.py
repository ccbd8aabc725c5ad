"""Type aliases."""

import os
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
Floats = NDArray[np.float64]
PathLike = str | os.PathLike[str]

# Points: an array, a tensor or a data frame; those and their labels as (x, y); or a file.
Data = ArrayLike | tuple[ArrayLike, ArrayLike] | PathLike
# (lower, upper), or a list with (low, high) for each input, or the text of --box.
Box = tuple[ArrayLike, ArrayLike] | Sequence[tuple[float, float]] | Array | str
# (A, b) for A x <= b, or a file.
HalfSpaces = tuple[ArrayLike, ArrayLike] | PathLike

Edges = Literal["exact", "hamming", "none"]
Norm = Literal["inf"] | float  # 1, 2 or infinity
Metric = Literal["slice", "input"]
