// The run's measures over the generations, as small charts that share one cursor.

import { html, put, svg } from "explorer/dom.js";
import { along, extent, number, percent } from "explorer/format.js";
import { palette, speciesColour } from "explorer/palette.js";

// Charts are drawn in a box of this size and stretched to fit, so resizing needs no redrawing.
const [WIDTH, HEIGHT] = [1000, 100];
const SPECIES_SAMPLES = 300;

const CHARTS = [
  {
    title: "Fitness",
    lines: { best_fitness: "best", median_fitness: "median" },
    format: (value) => number(value, 5),
  },
  { title: "Normalized diversity", lines: { normalized_diversity: "" }, fromZero: true },
  { title: "Volatility", lines: { volatility: "" }, fromZero: true },
  { title: "Mean weights", lines: { mean_weights: "" }, fromZero: true },
  { title: "Dead nets", lines: { dead_share: "" }, fromZero: true, format: percent },
];

/** A path through the finite values, broken where there is none. */
function trace(values, xs, range) {
  return values
    .map((value, index) => {
      if (!Number.isFinite(value)) return "";
      const y = (HEIGHT * (1 - along(value, range))).toFixed(1);
      if (values.length === 1) return `M0 ${y}H${WIDTH}`;
      const point = `${xs[index].toFixed(1)} ${y}`;
      return Number.isFinite(values[index - 1]) ? `L${point}` : `M${point}h0`;
    })
    .join("");
}

function lineChart({ title, lines, fromZero, format = (value) => number(value, 3) }, series, xs) {
  const columns = Object.keys(lines);
  const range = extent([...columns.flatMap((column) => series[column]), fromZero ? 0 : null]);
  if (fromZero && range[1] === 0) range[1] = 1;
  const colours = [palette.positive, palette.muted];
  const fixed = title === "Volatility" && series.fixed_volatility.at(-1);
  return {
    title: fixed ? "Volatility, fixed" : title,
    bounds: range
      ? range.map((bound) => (title === "Fitness" ? number(bound, 3) : format(bound)))
      : [],
    marks: columns.map((column, index) =>
      svg("path", { class: "line", stroke: colours[index], d: trace(series[column], xs, range) }),
    ),
    read: (at) =>
      columns.map((column, index) => {
        const value = series[column][at];
        const text = `${lines[column]} ${value === null ? "–" : format(value)}`;
        return html("span", { style: { color: colours[index] } }, text);
      }),
  };
}

function speciesChart(sizes, xs) {
  const count = Math.min(sizes.length, SPECIES_SAMPLES);
  const sample = (_, step) => Math.round((step * (sizes.length - 1)) / (count - 1));
  const samples = count > 1 ? Array.from({ length: count }, sample) : [0, 0];
  const places = count > 1 ? samples.map((at) => xs[at].toFixed(1)) : [0, WIDTH];
  const totals = samples.map((at) => Object.values(sizes[at]).reduce((a, b) => a + b, 0) || 1);
  const ids = [...new Set(samples.flatMap((at) => Object.keys(sizes[at])))].sort((a, b) => a - b);
  const edge = (heights) => heights.map((y, step) => `${places[step]} ${y.toFixed(1)}`);
  let floor = samples.map(() => HEIGHT);
  const marks = ids.map((id) => {
    const roof = floor.map(
      (y, step) => y - (HEIGHT * (sizes[samples[step]][id] ?? 0)) / totals[step],
    );
    const d = `M${[...edge(roof), ...edge(floor).reverse()].join("L")}Z`;
    floor = roof;
    return svg("path", { d, fill: speciesColour(Number(id)) }, svg("title", {}, `Species ${id}`));
  });
  return { title: "Species", bounds: [], marks, read: (at) => `${Object.keys(sizes[at]).length}` };
}

export class Charts {
  #panels = [];
  #picked = 0;

  /** `pick` is called with an index into the series. */
  constructor(container, pick) {
    this.container = container;
    this.pick = pick;
  }

  draw(series) {
    this.generations = series.generation;
    const span = extent(series.generation);
    this.xs = series.generation.map((generation) => WIDTH * along(generation, span));
    const charts = CHARTS.map((chart) => lineChart(chart, series, this.xs));
    charts.splice(1, 0, speciesChart(series.species_sizes, this.xs));
    this.#panels = charts.map((chart) => this.#panel(chart));
    put(
      this.container,
      this.#panels.map((panel) => panel.figure),
    );
  }

  point(index) {
    this.#picked = index;
    this.#move("cursor", index);
    this.#hover(index);
  }

  #hover(index) {
    this.#move("ghost", index);
    for (const { readout, read, when } of this.#panels) {
      put(readout, read(index));
      put(when, `gen ${this.generations[index]}`);
    }
    this.#move("when", index);
  }

  #move(rule, index) {
    for (const panel of this.#panels) {
      panel[rule].style.left = `${(100 * this.xs[index]) / WIDTH}%`;
    }
  }

  #indexAt(event) {
    const { left, width } = event.currentTarget.getBoundingClientRect();
    const x = (WIDTH * (event.clientX - left)) / width;
    const distance = (index) => Math.abs(this.xs[index] - x);
    return this.xs.reduce((best, _, index) => (distance(index) < distance(best) ? index : best), 0);
  }

  #panel({ title, bounds, marks, read }) {
    const parts = ["ghost", "cursor", "readout", "when"];
    const [ghost, cursor, readout, when] = parts.map((name) => html("span", { class: name }));
    const attributes = {
      viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
      preserveAspectRatio: "none",
      role: "img",
      "aria-label": `${title} by generation`,
      onclick: (event) => this.pick(this.#indexAt(event)),
      onpointermove: (event) => this.#hover(this.#indexAt(event)),
      onpointerleave: () => this.#hover(this.#picked),
    };
    const figure = html(
      "figure",
      { class: "chart" },
      html("figcaption", {}, html("b", {}, title), readout),
      bounds.length > 0 &&
        html(
          "div",
          { class: "bounds" },
          bounds.map((b) => html("span", {}, b)),
        ),
      html("div", { class: "plot" }, svg("svg", attributes, marks), ghost, cursor, when),
    );
    return { figure, readout, read, ghost, cursor, when };
  }
}
