"""Draws a Picture as one HTML page, with Plotly and all its data inside."""

import html
import json
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.colors import BoundaryNorm, Normalize, to_rgba
from plotly import graph_objects

from dualgraph.aliases import Floats
from dualgraph.errors import InputError
from dualgraph.plot.picture import Lines, Picture, joined

MOST_REGIONS = 200_000
# What the label of a region shows.
MOST_BITS_OF_LAYER = 256
MOST_OUTPUTS = 16


def css(colour: Any) -> str:
    *channels, alpha = to_rgba(colour)
    return f"rgba({','.join(str(round(255 * x)) for x in channels)},{alpha:.2f})"


def text(value: str) -> str:
    """Plotly reads tags in a text, and a pair of dollar signs as mathematics."""
    return html.escape(value, quote=False).replace("$", "&#36;").replace("\n", "<br>")


def trace(points: Floats, **style: Any) -> dict[str, Any]:
    # Plotly would label the nearest corner, so page.js finds the region itself.
    return {"type": "scatter", "x": points[:, 0], "y": points[:, 1], "hoverinfo": "skip", **style}


def line_trace(lines: Lines, **style: Any) -> dict[str, Any]:
    line = {"color": css(lines.colour), "width": max(1.5 * lines.width, 0.4), "simplify": False}
    names = {"name": lines.label, "showlegend": bool(lines.label)}
    return trace(joined(lines.segments), mode="lines", line=line, **names, **style)


def fill_traces(picture: Picture) -> list[dict[str, Any]]:
    """A trace for each colour."""
    faces, fills = picture.faces()
    names = {css(colour): text(name) for name, colour in fills.items()}
    tiles, gap = picture.tiles(), np.full((1, 2), np.nan)
    colours, numbers = np.unique(faces, axis=0, return_inverse=True)
    traces = []
    for number, colour in enumerate(map(css, colours)):
        outlines = [x for tile in np.flatnonzero(numbers == number) for x in (tiles[tile], gap)]
        style = {"mode": "lines", "fill": "toself", "line": {"width": 0, "simplify": False}}
        name = {"name": names.get(colour, ""), "showlegend": colour in names}
        traces.append(trace(np.concatenate(outlines), fillcolor=colour, **style, **name))
    order = list(names.values())
    return sorted(traces, key=lambda x: order.index(x["name"]) if x["showlegend"] else 0)


def colour_bar_trace(picture: Picture) -> dict[str, Any]:
    assert picture.scale
    assert picture.values
    shares, ticks, norm = np.linspace(0, 1, 65), np.linspace(0, 1, 5), picture.scale.norm
    # Steps of colour have no inverse, so their bar is linear.
    is_stepped = isinstance(norm, BoundaryNorm)
    value_at = (Normalize(norm.vmin, norm.vmax) if is_stepped else norm).inverse
    bar = {
        "title": {"text": text(picture.values.title), "side": "right"},
        "tickvals": ticks,
        "ticktext": [f"{x:.3g}" for x in value_at(ticks)],
    }
    scale = list(zip(shares, map(css, picture.scale.to_rgba(value_at(shares))), strict=True))
    marker = {"color": [0], "cmin": 0, "cmax": 1, "colorscale": scale, "colorbar": bar}
    return trace(np.full((1, 2), np.nan), mode="markers", marker=marker, showlegend=False)


def traces_of(picture: Picture) -> list[dict[str, Any]]:
    traces = fill_traces(picture) if picture.options.fill else []
    if traces and picture.scale and picture.options.legend:
        traces.append(colour_bar_trace(picture))
    traces += map(line_trace, picture.walls())
    if picture.data is not None:
        colours = [css(tuple(x)) for x in picture.data_colours()[0]]
        marker = {
            "color": colours if colours[1:] else colours[0],
            "line": {"color": "white", "width": 0.5},
        }
        traces.append(
            trace(picture.placed(picture.data.x), mode="markers", marker=marker, name="Data")
        )
    if picture.graph.has_edges and picture.options.dual is not False:
        traces.append(line_trace(picture.dual(), visible=picture.shows_dual or "legendonly"))
    traces += map(line_trace, picture.boundary())
    if (path := picture.path()) is not None:
        traces.append(trace(path, mode="lines+markers", line={"color": css("C0")}, name="Path"))
    if anchors := picture.anchors():
        anchor = {"color": "white", "size": 11, "line": {"color": "black", "width": 1.5}}
        style = {"mode": "markers+text", "textposition": "top right", "cliponaxis": False}
        places = np.array(list(anchors.values()))
        traces.append(trace(places, marker=anchor, text=list(anchors), showlegend=False, **style))
    return traces


def sign_vector_lines(picture: Picture, region: int) -> list[str]:
    """A line of 0s and 1s for each layer."""
    digits = (np.unpackbits(picture.patterns[region]) + ord("0")).tobytes().decode()
    lines, first = [], 0
    for width in picture.graph.layer_widths:
        bits, first = digits[first : first + width], first + width
        if width > MOST_BITS_OF_LAYER:
            bits = f"{bits[:40]}… ({bits.count('1')} of {width} set)"
        lines.append(bits)
    return lines


def hover_data(picture: Picture) -> dict[str, Any]:
    """What page.js needs. A map is in the free inputs, with its constant last."""
    graph, tiling = picture.graph, picture.tiling
    regions, region_of_tile = np.unique(tiling.regions, return_inverse=True)
    weights, bias = (part[regions, :MOST_OUTPUTS] for part in graph.affine_maps())
    fixed = graph["domain/lower"]
    fixed[picture.free] = 0
    maps = np.dstack([weights[:, :, picture.free], bias + weights @ fixed])
    numbers = picture.values.of_regions[regions] if picture.values else []
    return {
        "points": picture.placed(tiling.points).tolist(),
        "corners": tiling.corners.tolist(),
        "offsets": tiling.offsets.tolist(),
        "regionOfTile": region_of_tile.tolist(),
        "classOfTile": None if tiling.classes is None else tiling.classes.tolist(),
        "classNames": list(map(str, picture.class_names)),
        "ids": regions.tolist(),
        "patterns": [sign_vector_lines(picture, region) for region in regions],
        "maps": [" ".join(f"{x:.6g}" for x in row) for row in maps.reshape(len(maps), -1).tolist()],
        "outputs": graph._layout.outputs,
        "inputs": [f"t{x + 1}" if graph.is_slice else f"x{x}" for x in picture.free],
        "valueName": (picture.values and picture.values.title) or "Value",
        "values": [x if isinstance(x, str) else f"{x:.6g}" for x in numbers],
    }


def html_of(traces: list[dict[str, Any]], layout: dict[str, Any]) -> str:
    return graph_objects.Figure(traces, layout).to_html(
        include_plotlyjs=True, config={"scrollZoom": True, "displaylogo": False}
    )


def page_of(picture: Picture, name: str) -> str:
    if len(picture.free) != 2:
        raise InputError("a page needs a graph with 2 free inputs, not 1")
    if picture.in_view > MOST_REGIONS:
        raise InputError(
            f"a page holds at most {MOST_REGIONS:,} regions, not {picture.in_view:,}; "
            "choose a `window`"
        )
    style = {"showgrid": False, "zeroline": False, "ticks": "outside", "constrain": "domain"}
    x, y = (
        {"range": limits, "title": {"text": text(title)}, **style}
        for limits, title in zip(picture.limits(), picture.axis_names(), strict=True)
    )
    sides = np.diff(picture.limits()).ravel()
    y |= {"scaleanchor": "x", "scaleratio": 1 if picture.metric == "input" else sides[0] / sides[1]}
    layout = {
        "template": "none",
        "title": {"text": text(picture.title(name)), "y": 0.96},
        "xaxis": x,
        "yaxis": y,
        "showlegend": bool(picture.options.legend),
        "legend": {"orientation": "h", "x": 0.5, "xanchor": "center", "y": 1, "yanchor": "bottom"},
    }
    # A "<" in a class's name could otherwise end the script.
    data = json.dumps(hover_data(picture), separators=(",", ":")).replace("<", "\\u003c")
    script = Path(__file__).with_name("page.js").read_text(encoding="utf-8")
    start, end = html_of(traces_of(picture), layout).rsplit("</body>", 1)
    return f"{start}<script>{script}\nlabelRegions({data});</script></body>{end}"
