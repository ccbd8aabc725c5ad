// Outlines the region under the pointer, and labels it with its pattern and its affine map.
function labelRegions(data) {
  const plot = document.querySelector(".plotly-graph-div");
  const overlay = "position:fixed;pointer-events:none;";
  const svg = "http://www.w3.org/2000/svg";
  const canvas = document.body.appendChild(document.createElementNS(svg, "svg"));
  const outline = canvas.appendChild(document.createElementNS(svg, "path"));
  outline.style.cssText = "fill:rgba(0,0,0,0.18);stroke:none";
  const label = document.body.appendChild(document.createElement("pre"));
  label.id = "region-label";
  label.hidden = true;
  label.style.cssText = `${overlay}margin:0;padding:6px;font-size:11px;max-width:73ch;
    white-space:pre-wrap;word-break:break-all;background:white;border:1px solid #888`;

  const cornersOf = (tile) =>
    data.corners.slice(data.offsets[tile], data.offsets[tile + 1]).map((id) => data.points[id]);

  // A tile is convex and anticlockwise. One without area holds nothing.
  function holds(tile, x, y) {
    const first = data.offsets[tile];
    const end = data.offsets[tile + 1];
    let isLeftOfSome = false;
    for (let at = first; at < end; at++) {
      const from = data.points[data.corners[at]];
      const to = data.points[data.corners[at + 1 < end ? at + 1 : first]];
      const side = (to[0] - from[0]) * (y - from[1]) - (to[1] - from[1]) * (x - from[0]);
      if (side < 0) return false;
      isLeftOfSome ||= side > 0;
    }
    return isLeftOfSome;
  }

  function mapLines(region) {
    const numbers = data.maps[region].split(" ");
    const signed = (number) => (number.startsWith("-") ? `- ${number.slice(1)}` : `+ ${number}`);
    const lines = [];
    for (let at = 0; at < numbers.length; at += 3) {
      const [a, b, c] = numbers.slice(at, at + 3);
      lines.push(`y${at / 3} = ${a} ${data.inputs[0]} ${signed(b)} ${data.inputs[1]} ${signed(c)}`);
    }
    return lines.length < data.outputs ? [...lines, `… (${data.outputs} outputs)`] : lines;
  }

  function describe(tile) {
    const region = data.regionOfTile[tile];
    return [
      `Region ${data.ids[region]}`,
      ...(data.classOfTile ? [`Class: ${data.classNames[data.classOfTile[tile]]}`] : []),
      ...(data.values.length ? [`${data.valueName}: ${data.values[region]}`] : []),
      ...data.patterns[region].map((bits, layer) => `Layer ${layer + 1}: ${bits}`),
      ...mapLines(region),
    ].join("\n");
  }

  function hide() {
    label.hidden = true;
    outline.removeAttribute("d");
  }

  function show(event) {
    hide();
    const area = plot.querySelector(".nsewdrag").getBoundingClientRect();
    const across = (event.clientX - area.left) / area.width;
    const up = (area.bottom - event.clientY) / area.height;
    if (event.buttons || Math.min(across, up) < 0 || Math.max(across, up) > 1) return;
    const [left, right] = plot.layout.xaxis.range;
    const [bottom, top] = plot.layout.yaxis.range;
    const [x, y] = [left + across * (right - left), bottom + up * (top - bottom)];
    const tile = data.regionOfTile.findIndex((_, candidate) => holds(candidate, x, y));
    if (tile < 0) return;

    const onScreen = ([a, b]) =>
      `${((a - left) / (right - left)) * area.width},${((top - b) / (top - bottom)) * area.height}`;
    const parts = data.regionOfTile.flatMap((region, other) =>
      region === data.regionOfTile[tile] ? `M${cornersOf(other).map(onScreen).join("L")}Z` : [],
    );
    outline.setAttribute("d", parts.join(""));
    canvas.style.cssText = `${overlay}left:${area.left}px;top:${area.top}px;width:${area.width}px;height:${area.height}px`;

    label.textContent = describe(tile);
    label.hidden = false;
    label.style.left = "0"; // It is measured where the window does not squeeze it.
    const beside = (place, size, room) =>
      `${Math.max(0, place + 16 + size > room ? place - 16 - size : place + 16)}px`;
    label.style.left = beside(event.clientX, label.offsetWidth, window.innerWidth);
    label.style.top = beside(event.clientY, label.offsetHeight, window.innerHeight);
  }

  plot.addEventListener("mousemove", show);
  plot.addEventListener("mouseleave", hide);
  plot.addEventListener("wheel", hide, true);
}
