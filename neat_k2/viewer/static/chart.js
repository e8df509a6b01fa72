// One measure over the generations, with a cursor at the picked one and a readout.

import { html, put, svg } from "explorer/dom.js";
import { apart, exact, percent } from "explorer/format.js";
import { speciesColour } from "explorer/palette.js";
import { Plot, nearest } from "explorer/plot.js";
import { clamp, extent, linear, logarithmic, padded, robustExtent } from "explorer/scale.js";

const COLOURS = ["var(--positive)", "var(--muted)", "var(--negative)"];
const MOST_BAND_POINTS = 300;
const FAR = 1e4;

/** A path through the finite values, broken where there is none. */
export function trace(xs, values, x, y) {
  const moves = [];
  let column = null;
  values.forEach((value, at) => {
    if (!Number.isFinite(value)) return (column = null);
    const [left, top] = [x(xs[at]), clamp(y(value), -FAR, FAR)];
    // Within one pixel's width, only a new high or low can be seen.
    if (column?.left === Math.round(left)) {
      if (top >= column.least && top <= column.most) return;
      Object.assign(column, {
        least: Math.min(top, column.least),
        most: Math.max(top, column.most),
      });
    }
    moves.push(`${column ? "L" : "M"}${left.toFixed(1)} ${top.toFixed(1)}${column ? "" : "h0"}`);
    if (column?.left !== Math.round(left))
      column = { left: Math.round(left), least: top, most: top };
  });
  return moves.join("");
}

/** A line; a dot for each value that stands alone; an arrow for each that is off the scale. */
function drawLine(xs, values, colour, x, y, box) {
  const marks = new Map();
  values.forEach((value, at) => {
    if (!Number.isFinite(value)) return;
    const left = Math.round(x(xs[at]));
    if (y(value) > box.bottom + 1) marks.set(`${left >> 3}v`, `M${left} ${box.bottom}l-4 -6h8z`);
    else if (y(value) < box.top - 1) marks.set(`${left >> 3}^`, `M${left} ${box.top}l-4 6h8z`);
  });
  const alone = (value, at) =>
    [at - 1, at + 1].some((n) => Number.isFinite(values[n])) ? null : value;
  return [
    svg("path", { class: "line", style: { stroke: colour }, d: trace(xs, values, x, y) }),
    svg("path", {
      class: "line dots",
      style: { stroke: colour },
      d: trace(xs, values.map(alone), x, y),
    }),
    marks.size > 0 &&
      svg("path", { class: "off-scale", style: { fill: colour }, d: [...marks.values()].join("") }),
  ];
}

function drawBands(xs, sizes, x, y) {
  const stride = Math.ceil(xs.length / MOST_BAND_POINTS);
  const kept = [...xs.keys()].filter((at) => at % stride === 0 || at === xs.length - 1);
  const samples = kept.length > 1 ? kept : [0, 0];
  const places = (kept.length > 1 ? kept.map((at) => xs[at]) : x.range).map(x);
  const totals = samples.map((at) => Object.values(sizes[at]).reduce((a, b) => a + b, 0) || 1);
  const ids = [...new Set(samples.flatMap((at) => Object.keys(sizes[at])))].sort((a, b) => a - b);
  const edge = (heights) => heights.map((h, n) => `${places[n].toFixed(1)} ${y(h).toFixed(1)}`);
  let floor = samples.map(() => 0);
  return ids.map((id) => {
    const roof = floor.map((height, n) => height + (sizes[samples[n]][id] ?? 0) / totals[n]);
    const d = `M${[...edge(roof), ...edge(floor).reverse()].join("L")}Z`;
    floor = roof;
    return svg("path", { d, style: { fill: speciesColour(Number(id)) } });
  });
}

/** The scale upwards for some values: "robust", "whole" or "logarithmic". */
export function scaleFor(values, pixels, kind = "robust", { fromZero, fraction } = {}) {
  if (fraction) return linear([0, 1], pixels);
  const range = kind === "robust" ? robustExtent(values) : extent(values);
  if (kind === "logarithmic" && range && range[0] < range[1]) {
    const [least, most] = extent(values.map((value) => Math.abs(value) || NaN));
    return logarithmic(range, pixels, Math.max(least, most * 1e-12));
  }
  return linear(fromZero ? [0, 1.05 * range?.[1] || 1] : padded(range), pixels);
}

export class Chart {
  readout = html("span", { class: "readout" });

  /** `pick` is called with a generation. A `large` chart zooms, and reads out more. */
  constructor(pick, large = false) {
    this.large = large;
    this.plot = new Plot({
      pick: (point) => pick(this.chart.generations[this.#indexAt(point)]),
      annotate: (x) => this.#annotate(x),
      zooms: large,
    });
  }

  draw(chart, scale = "robust") {
    this.chart = chart;
    const { title, generations, lines = {}, bands, fraction } = chart;
    // A line goes on to the first generation past each edge.
    const part = ([low, high], values, more = 1) => {
      const start = generations.findIndex((generation) => generation >= low);
      const end = generations.findLastIndex((generation) => generation <= high);
      return values.slice(Math.max(0, start - more), end + 1 + more);
    };
    const span = extent(generations) ?? [0, 1];
    this.plot.draw({
      title: `${title} by generation`,
      xLabel: this.large && "generation",
      writeTick: fraction ? percent : exact,
      x: span[0] < span[1] ? padded(span, bands ? 0 : 0.012) : [span[0] - 0.5, span[0] + 0.5],
      y: (range, pixels) => {
        const values = Object.values(lines).flatMap((line) => part(range, line, 0));
        return scaleFor(values, pixels, scale, chart);
      },
      marks: (x, y, box) => {
        const xs = part(x.range, generations);
        if (bands) return drawBands(xs, part(x.range, bands), x, y);
        const line = (values, at) => drawLine(xs, part(x.range, values), COLOURS[at], x, y, box);
        return Object.values(lines).map(line).reverse();
      },
    });
  }

  /** Put the cursor at a generation. */
  point(generation) {
    this.picked = generation;
    this.plot.overlay();
  }

  #indexAt(point) {
    const { generations } = this.chart;
    return nearest(generations.keys(), (at) => ({ x: this.plot.x(generations[at]) }), point);
  }

  #annotate(x) {
    const { generations } = this.chart;
    const { pointer, box } = this.plot;
    const picked = generations.findLastIndex((generation) => generation <= this.picked);
    const at = pointer ? this.#indexAt(pointer) : picked;
    put(this.readout, at >= 0 && this.#read(at));
    const rule = (kind, generation) =>
      this.plot.holds({ x: x(generation), y: box.top }) &&
      svg("path", { class: kind, d: `M${x(generation)} ${box.top}V${box.bottom}` });
    const label = {
      class: "when",
      x: clamp(x(generations[at]), 26, box.right - 22),
      y: box.bottom + 13,
    };
    return [
      rule("cursor", this.picked),
      pointer &&
        at >= 0 && [rule("ghost", generations[at]), svg("text", label, `gen ${generations[at]}`)],
    ];
  }

  #read(at) {
    const { generations, lines, bands, fraction } = this.chart;
    const when = this.large && html("b", {}, `Generation ${generations[at]}`);
    if (bands) {
      const sizes = Object.entries(bands[at]).sort((a, b) => b[1] - a[1]);
      const largest = sizes.slice(0, 4).map(([id, size]) => `${size} in species ${id}`);
      return [
        when,
        html("span", {}, `${sizes.length}`, this.large && ` species: ${largest.join(", ")}`),
      ];
    }
    // Enough digits to tell a value from the other lines, and from the generations beside it.
    const near = Object.values(lines).flatMap((values) =>
      values.slice(Math.max(0, at - 1), at + 2),
    );
    const write = fraction ? percent : apart(near, this.large ? 6 : 4);
    const read = ([name, values], line) => {
      const look = { style: { color: COLOURS[line] }, title: exact(values[at]) };
      return html("span", look, `${name} ${write(values[at])}`.trim());
    };
    return [when, Object.entries(lines).map(read)];
  }
}
