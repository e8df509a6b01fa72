// Lay a network out in columns, and draw its neurons and connections.

import { svg } from "explorer/dom.js";
import { signColour } from "explorer/palette.js";
import { extent } from "explorer/scale.js";

const WIDTH = 400;
const NARROWEST_COLUMN = 44;
const LETTER_WIDTH = 6.5;
const LONGEST_HIDDEN_LABEL = 7;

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

export function route({ source: a, target: b }) {
  if (a === b) return `M${a.x - 5} ${a.y}c-22 -36 32 -36 10 0`;
  const middle = (a.x + b.x) / 2;
  if (a.x < b.x) return `M${a.x} ${a.y}C${middle} ${a.y} ${middle} ${b.y} ${b.x} ${b.y}`;
  const bow = a.x === b.x ? [Math.sign(b.y - a.y) * 44, 0] : [0, 40];
  return `M${a.x} ${a.y}Q${middle + bow[0]} ${(a.y + b.y) / 2 + bow[1]} ${b.x} ${b.y}`;
}

export const isRecurrent = ({ source, target }) => source.x >= target.x;

/** The server's sketch as objects with places, and the size of the picture. */
export function unpack(sketch, labelled = true) {
  const neurons = sketch.neurons.map(([key, name, label, role, layer, bias, activation]) => {
    return { key, name, label: labelled ? label : "", role, layer, bias, activation };
  });
  const links = sketch.links.map(([source, target, weight, step]) => {
    return { source: neurons[source], target: neurons[target], weight, step };
  });
  const strongest = extent(links.map((link) => Math.abs(link.weight || NaN)))?.[1] ?? 1;
  return { neurons, links, strongest, ...place(neurons, links) };
}

export function drawLink(link, strongest, thinnest = 0.6) {
  const strength = Number.isFinite(link.weight)
    ? Math.min(1, Math.abs(link.weight) / strongest)
    : 1;
  return svg("path", {
    class: link.weight < 0 ? "link negative" : "link",
    d: route(link),
    style: { stroke: signColour(link.weight) },
    "stroke-width": thinnest + 3.6 * strength,
    "stroke-dasharray": isRecurrent(link) ? "5 3" : null,
  });
}

export function drawNeuron({ label, role, x, y, radius }, attributes = {}) {
  const side = { input: -1, hidden: 0, output: 1 }[role];
  const text = {
    x: x + side * (radius + 5),
    y: y + 4,
    "text-anchor": ["end", "middle", "start"][side + 1],
    style: side ? {} : { fontSize: `${Math.min(10, 42 / label.length)}px` },
  };
  const fits = side !== 0 || (radius >= 11 && label.length <= LONGEST_HIDDEN_LABEL);
  return svg(
    "g",
    { class: `neuron ${role}`, ...attributes },
    svg("circle", { cx: x, cy: y, r: radius }),
    label !== "" && fits && svg("text", text, label),
  );
}

/** The network without words, to be shown small and `aspect` times as wide as it is tall. */
export function drawPortrait(sketch, aspect = 3.4) {
  const { neurons, links, strongest, width, height } = unpack(sketch, false);
  const flat = width / aspect;
  for (const neuron of neurons) {
    neuron.y *= flat / height;
    neuron.radius *= Math.min(0.9, 2 / aspect);
  }
  const marks = [
    links.map((link) => drawLink(link, strongest, 1.5)),
    neurons.map((n) => drawNeuron(n)),
  ];
  return svg("svg", { class: "network small", viewBox: `0 0 ${width} ${flat}` }, marks);
}
