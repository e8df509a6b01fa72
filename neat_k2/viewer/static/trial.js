// The Try tab: set a network's inputs, and see it respond beside its main parent.
//
// The networks run in the page, from the same JavaScript that neat_k2.export_network writes.

import { html, note, put } from "explorer/dom.js";
import { counted, exact, whole } from "explorer/format.js";
import { NetworkPicture } from "explorer/network.js";
import { drawPixels } from "explorer/pixels.js";
import { figures, table } from "explorer/table.js";

/**
 * For each source, the rows of inputs given so far: one, or one for each tick of a recurrent network.
 * They stay from one genome to the next, so that genomes can be compared.
 */
const histories = new WeakMap();

/** A genome's network, as a function from rows of inputs to the last values, by neuron's key. */
async function runnable(source, key) {
  const { code, watched } = await source.ask("trial", key);
  const { Network } = await import(`data:text/javascript,${encodeURIComponent(code)}`);
  return (rows) => {
    const network = new Network();
    const values = rows.map((row) => network.activate(row)).at(-1);
    const inputs = rows.at(-1).map((value, at) => [-at - 1, value]);
    return new Map([...inputs, ...watched.map((neuron, at) => [neuron, values[at]])]);
  };
}

/** A slider and a box for each input. Gives their `element`, and `show`, which sets them to a row. */
function inputControls({ inputs, ranges }, set) {
  const controls = inputs.map(([name, label], at) => {
    const [min, max] = ranges[at];
    const oninput = ({ target }) => Number.isFinite(target.valueAsNumber) && set(at, target);
    const common = { step: "any", "aria-label": name, oninput };
    const slider = html("input", { type: "range", min, max, ...common });
    return [
      html("span", { title: name }, label),
      slider,
      html("input", { type: "number", ...common }),
    ];
  });
  const show = (row, except) =>
    controls.forEach(([, ...boxes], at) => {
      for (const box of boxes) if (box !== except) box.value = Number(row[at].toPrecision(6));
    });
  return { element: html("div", { class: "inputs" }, controls), show };
}

function draw({ pins, sketch, parent, runs }, { source, link }) {
  const start = () => [[...(pins.rows[0] ?? Array(pins.count).fill(0))]];
  if (!histories.has(source)) histories.set(source, start());
  const history = histories.get(source);
  const network = sketch?.neurons.length > 0 && new NetworkPicture(sketch);
  const sizes = pins.ranges.map((range) => Math.max(...range.map(Math.abs)));
  const outputs = html("div", { class: "outputs" });
  const [hidden, image, ticks] = [html("div"), html("div"), html("span")];
  const columns = (what) => [what, "value", ...(runs[1] ? [["parent ", link(parent)]] : [])];

  function update(edited) {
    const values = runs.map((run) => run(history));
    const shown = (value) =>
      value === undefined || Number.isFinite(value) ? value : String(value);
    const row = (name, key) => [
      name,
      ...figures(values.map((each) => shown(each.get(key)) ?? "–")),
    ];
    const inner = (network?.neurons ?? []).filter(
      (n) => n.role === "hidden" && values[0].has(n.key),
    );
    put(outputs, table(columns("output"), pins.outputs.map(row), pins.output_count));
    const innerRows = inner.map((neuron) => row(neuron.name, neuron.key));
    put(hidden, inner.length > 0 && table(columns("hidden neuron"), innerRows));
    put(image, pins.shape && drawPixels(history.at(-1), pins.shape, "The inputs"));
    put(ticks, `After ${counted(history.length, "tick")}`);
    if (network) network.light(values[0], sizes);
    controls.show(history.at(-1), edited);
  }

  const controls = inputControls(pins, (at, box) => {
    const value = box.valueAsNumber;
    history.at(-1)[at] = box.type === "range" ? Number(value.toPrecision(4)) : value;
    recorded.value = "";
    update(box);
  });
  const option = (row, at) => {
    const first =
      row.length <= 6 && `: ${row.map((value) => exact(Number(value.toPrecision(3)))).join("  ")}`;
    return html("option", { value: at }, `Row ${at + 1}`, first);
  };
  const onchange = () => {
    if (recorded.value !== "") history[history.length - 1] = [...pins.rows[recorded.value]];
    update();
  };
  const recorded = html(
    "select",
    { "aria-label": "Recorded inputs", onchange },
    html("option", { value: "" }, "Pick inputs that the run saw…"),
    pins.rows.map(option),
  );
  const button = (label, change) => html("button", { onclick: () => (change(), update()) }, label);
  const time = [
    button("Next tick", () => history.push([...history.at(-1)])),
    button("Reset", () => history.splice(0, history.length - 1)),
    ticks,
  ];
  update();
  return [
    outputs,
    pins.rows.length > 0 && recorded,
    pins.recurrent && html("div", { class: "buttons" }, time),
    image,
    controls.element,
    pins.inputs.length > 0 &&
      pins.inputs.length < pins.count &&
      note(`The first ${pins.inputs.length} of ${whole(pins.count)} inputs have sliders.`),
    network && [network.picture, network.readout],
    hidden,
  ];
}

export const trial = {
  async load({ source, key }) {
    const [pins, { sketch }, { parents }, own] = await Promise.all([
      source.ask("pins"),
      source.ask("network", key),
      source.genome(key),
      runnable(source, key),
    ]);
    const [parent] = parents;
    const compared = parent !== undefined && source.offers("trial", parent);
    return { pins, sketch, parent, runs: compared ? [own, await runnable(source, parent)] : [own] };
  },
  draw,
};
