"""What a picture of a decision boundary shows. Matplotlib and Plotly both draw from this."""

import numpy as np

from dualgraph.aliases import Array, Floats
from dualgraph.plane import around_unit_interval
from dualgraph.plot.colours import palette
from dualgraph.plot.layout import PlotOptions, titled
from dualgraph.plot.region_helpers import counted
from dualgraph.shapes import Boundary

USUAL_VIEW = (30, -60)
MOST_SIDE_RATIO = 20


def direction_of(elevation: float, azimuth: float) -> Floats:
    """From angles in degrees, as Matplotlib gives a view."""
    up, around = np.radians([elevation, azimuth])
    return np.array([np.cos(up) * np.cos(around), np.cos(up) * np.sin(around), np.sin(up)])


class Scene:
    """Each pair of classes has a colour."""

    def __init__(self, boundary: Boundary, options: PlotOptions) -> None:
        self.boundary, self.options = boundary, options
        self.points, self.cells, classes = boundary.to_mesh()
        self.inputs = boundary.varying_inputs()
        count = int(classes.max(initial=0)) + 1
        pairs, self.pair_of_cell = np.unique(classes @ [count, 1], return_inverse=True)
        self.pair_names = [self._pair_name(*divmod(pair, count)) for pair in pairs]
        self.colours = palette(len(pairs), options)
        self.limits = self._limits()
        self.view = USUAL_VIEW if options.view is None else options.view

    def _pair_name(self, lower: int, higher: int) -> str:
        names = self.boundary.classes
        if names is None or "level" in self.boundary.attrs:
            return f"Classes {lower} | {higher}"
        return f"{names[lower]} | {names[higher]}"

    def _limits(self) -> Floats:
        """[axes, 2]. A plane shows its box, and a volume only the room around the surface."""
        box = np.column_stack([self.boundary[f"domain/{x}"] for x in ("lower", "upper")])
        box = box[self.inputs]
        if len(self.cells) == 0:
            return around_unit_interval(box)
        used = self.points[self.cells.ravel()]
        around = np.column_stack([used.min(axis=0), used.max(axis=0)])
        around += (np.diff(around).max() or 1) * np.array([-0.04, 0.04])
        if len(self.inputs) == 2:
            return np.where(np.isfinite(box), box, around)
        return np.clip(around, box[:, :1], box[:, 1:])

    def sides(self) -> Floats:
        """As drawn, with 1 for the longest. They are to scale, unless one would be a sliver."""
        sides = np.diff(self.limits).ravel()
        return np.maximum(sides / sides.max(), 1 / MOST_SIDE_RATIO)

    def cells_of(self, pair: int) -> Array:
        return self.cells[self.pair_of_cell == pair]

    def axis_names(self) -> list[str]:
        if (features := self.boundary.features) is not None:
            return [str(features[index]) for index in self.inputs]
        is_slice = "metric" in self.boundary.attrs
        return [f"t{index + 1}" if is_slice else f"Input {index}" for index in self.inputs]

    def title(self, name: str) -> str:
        if isinstance(self.options.title, str) or not self.options.title:
            return self.options.title or ""
        text = counted(self.boundary.shapes("pieces")["classes"][0], "piece")
        if "topology/betti" in self.boundary:
            text += ", Betti numbers " + ", ".join(map(str, self.boundary["topology/betti"]))
        return titled(name, text)
