// Sketch a network in columns. Pointing at a neuron picks out its connections.

import { html, note, svg } from "explorer/dom.js";
import { counted, extent, number, shorten, whole } from "explorer/format.js";
import { palette, signColour } from "explorer/palette.js";

const WIDTH = 400;
const NARROWEST_COLUMN = 44;
const NAME_LENGTH = 14;
const LETTER_WIDTH = 6.5;

// East Asian letters and emoji are about twice as wide as others.
const breadth = (text) => [...text].reduce((sum, letter) => sum + (letter >= "\u2e80" ? 2 : 1), 0);

/** Give each neuron an x and a y; within a hidden layer they follow their sources. */
function place(neurons, links) {
  const layers = [...new Set(neurons.map((neuron) => neuron.layer))].sort((a, b) => a - b);
  const columns = layers.map((layer) => neurons.filter((neuron) => neuron.layer === layer));
  const tallest = Math.max(...columns.map((column) => column.length));
  const height = Math.max(230, Math.min(tallest * 52, 290), tallest * 15);
  const margin = (role) => {
    const names = neurons.filter((neuron) => neuron.role === role).map((neuron) => neuron.label);
    return 22 + LETTER_WIDTH * Math.max(0, ...names.map(breadth));
  };
  const [left, right] = [margin("input"), margin("output")];
  const width = Math.max(WIDTH, left + right + NARROWEST_COLUMN * (columns.length - 1));
  columns.forEach((column, index) => {
    const pull = (neuron) => {
      const placed = links.filter((link) => link.target === neuron && link.source.y);
      return placed.reduce((sum, link) => sum + link.source.y, 0) / (placed.length || 1);
    };
    const hidden = column[0].role === "hidden";
    if (hidden) column.sort((a, b) => pull(a) - pull(b));
    // Staggering keeps hidden neurons off the straight lines between other layers.
    const stagger = hidden
      ? (index % 2 ? -1 : 1) * (column.length > 1 ? 0.15 : 0.42 - 0.2 * (index / columns.length))
      : 0;
    column.forEach((neuron, rank) => {
      neuron.x = left + ((width - left - right) * index) / (columns.length - 1 || 1);
      neuron.y = (height * (rank + 0.5 + stagger)) / column.length;
      neuron.radius = Math.min(hidden ? 15 : 10, (0.42 * height) / column.length);
    });
  });
  return { width, height };
}

function route({ source: a, target: b }) {
  if (a === b) return `M${a.x - 5} ${a.y}c-22 -36 32 -36 10 0`;
  const middle = (a.x + b.x) / 2;
  if (a.x < b.x) return `M${a.x} ${a.y}C${middle} ${a.y} ${middle} ${b.y} ${b.x} ${b.y}`;
  const bow = a.x === b.x ? [Math.sign(b.y - a.y) * 44, 0] : [0, 40];
  return `M${a.x} ${a.y}Q${middle + bow[0]} ${(a.y + b.y) / 2 + bow[1]} ${b.x} ${b.y}`;
}

function drawLink(link, strongest, thinnest = 0.6) {
  const { source, target, weight, step } = link;
  const strength = Number.isFinite(weight) ? Math.abs(weight) / strongest : 1;
  const attributes = {
    d: route(link),
    stroke: signColour(weight),
    "stroke-width": thinnest + 3.6 * strength,
    "stroke-dasharray": source.x >= target.x ? "5 3" : null,
  };
  const about = `${source.name} → ${target.name}\nweight ${number(weight)}\nvolatility ${number(step, 3)}`;
  return (link.path = svg("path", attributes, svg("title", {}, about)));
}

function drawNeuron(neuron, trace) {
  const { name, label, role, x, y, radius, bias, activation } = neuron;
  const side = { input: -1, hidden: 0, output: 1 }[role];
  const text = {
    x: x + side * (radius + 5),
    y: y + 4,
    "text-anchor": ["end", "middle", "start"][side + 1],
  };
  const about = role === "input" ? name : `${name}\n${activation}, bias ${number(bias)}`;
  return svg(
    "g",
    { onpointerenter: () => trace(neuron), onpointerleave: () => trace(null) },
    svg("title", {}, about),
    svg("circle", { cx: x, cy: y, r: radius, fill: palette[role] }),
    (side !== 0 || radius >= 11) &&
      svg(
        "text",
        { ...text, style: side ? {} : { fontSize: `${Math.min(10, 42 / label.length)}px` } },
        label,
      ),
  );
}

function legend(links, strongest) {
  const swatch = (background) =>
    html("i", { class: "swatch", style: { background, marginLeft: 0 } });
  return html(
    "div",
    { class: "legend" },
    html("span", {}, swatch(palette.positive), "positive"),
    html("span", {}, swatch(palette.negative), "negative"),
    links.length > 0 && html("span", {}, `width: strength, up to ${number(strongest, 3)}`),
    links.some((link) => link.source.x >= link.target.x) && html("span", {}, "dashed: recurrent"),
  );
}

function unpack(sketch) {
  const neurons = sketch.neurons.map(([name, role, layer, bias, activation]) => {
    return {
      name,
      label: shorten(name, role === "hidden" ? 6 : NAME_LENGTH),
      role,
      layer,
      bias,
      activation,
    };
  });
  const links = sketch.links.map(([source, target, weight, step]) => {
    return { source: neurons[source], target: neurons[target], weight, step };
  });
  return {
    neurons,
    links,
    strongest: extent(links.map((link) => Math.abs(link.weight || NaN)))?.[1] ?? 1,
  };
}

/** The network without words, to be shown small and about three times as wide as it is tall. */
export function drawPortrait(sketch) {
  const { neurons, links, strongest } = unpack(sketch);
  const { width, height } = place(neurons, links);
  const flat = width / 3.4;
  for (const neuron of neurons) {
    Object.assign(neuron, {
      label: "",
      y: (neuron.y * flat) / height,
      radius: neuron.radius * 0.6,
    });
  }
  const marks = [
    links.map((link) => drawLink(link, strongest, 1.5)),
    neurons.map((neuron) => drawNeuron(neuron, () => {})),
  ];
  return svg("svg", { class: "network", viewBox: `0 0 ${width} ${flat}` }, marks);
}

export function drawNetwork(sketch) {
  const { neurons, links, strongest } = unpack(sketch);
  const { inputs, hidden, outputs, connections } = sketch.counts;
  const sizes = [
    counted(inputs, "input"),
    `${whole(hidden)} hidden`,
    counted(outputs, "output"),
    counted(connections, "connection"),
  ];
  const omitted = inputs + hidden + outputs - neurons.length;
  const caption = note(
    `${sizes.join(", ")}.`,
    links.length < connections && ` Shown: the ${whole(links.length)} strongest.`,
    omitted > 0 && ` ${counted(omitted, "neuron")} left out.`,
    sketch.activations.length > 0 && ` Activation: ${sketch.activations.join(", ")}.`,
  );
  if (!neurons.length) return caption;

  const { width, height } = place(neurons, links);
  const picture = svg("svg", {
    class: "network",
    viewBox: `0 -14 ${width} ${height + 28}`,
    role: "img",
    "aria-label": caption.textContent,
  });
  const trace = (neuron) => {
    picture.classList.toggle("tracing", neuron !== null);
    for (const link of links)
      link.path.classList.toggle("lit", [link.source, link.target].includes(neuron));
  };
  picture.append(
    ...links.map((link) => drawLink(link, strongest)),
    ...neurons.map((neuron) => drawNeuron(neuron, trace)),
  );
  return [picture, legend(links, strongest), caption];
}
