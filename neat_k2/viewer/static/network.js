// A network to look into. Pointing at a neuron picks out its connections, and choosing a neuron or a
// connection, by click, touch or keyboard, lists the values.

import { entry, html, note, put, rove, svg, swatch } from "explorer/dom.js";
import { counted, number, whole } from "explorer/format.js";
import { signColour } from "explorer/palette.js";
import { drawLink, drawNeuron, isRecurrent, route, unpack } from "explorer/sketch.js";
import { figure, table } from "explorer/table.js";

const nameOf = ({ source, target }) => `${source.name} → ${target.name}`;

const listLinks = (links) =>
  table(
    ["connection", "weight", "mutation step"],
    links.map((link) => [nameOf(link), link.weight, link.step]),
  );

function describe({ counts, neurons, links, activations }) {
  const { inputs, hidden, outputs, connections } = counts;
  const sizes = [
    counted(inputs, "input"),
    `${whole(hidden)} hidden`,
    counted(outputs, "output"),
    counted(connections, "connection"),
  ];
  const omitted = inputs + hidden + outputs - neurons.length;
  return note(
    `${sizes.join(", ")}.`,
    links.length < connections && ` Shown: the ${whole(links.length)} strongest.`,
    omitted > 0 && ` ${counted(omitted, "neuron")} left out.`,
    activations.length > 0 && ` Activation: ${activations.join(", ")}.`,
  );
}

export class NetworkPicture {
  readout = html("div", { class: "chosen", "aria-live": "polite" });
  #chosen = null;

  constructor(sketch) {
    Object.assign(this, unpack(sketch), { caption: describe(sketch) });
    const handlers = (thing) => ({
      onclick: () => this.#choose(this.#chosen === thing ? null : thing),
      onpointerenter: () => this.#trace(thing),
      onpointerleave: () => this.#trace(this.#chosen),
    });
    // A connection is too thin to hit, so a wide invisible line lies over each.
    const handle = (link) => {
      const about = svg("title", {}, `${nameOf(link)}, weight ${number(link.weight)}`);
      return svg("path", { class: "handle", d: route(link), ...handlers(link) }, about);
    };
    for (const link of this.links) link.path = drawLink(link, this.strongest);
    this.neurons.forEach((neuron, index) => {
      const button = { role: "button", tabindex: index ? -1 : 0, "aria-label": neuron.name };
      const onfocus = () => neuron.element.matches(":focus-visible") && this.#choose(neuron);
      neuron.element = drawNeuron(neuron, { ...button, ...handlers(neuron), onfocus });
      neuron.element.append(svg("title", {}, neuron.name));
    });
    this.picture = svg(
      "svg",
      { class: "network", viewBox: `0 -14 ${this.width} ${this.height + 28}`, role: "group" },
      this.links.map((link) => link.path),
      this.links.map(handle),
      this.neurons.map((neuron) => neuron.element),
    );
    this.picture.setAttribute("aria-label", "Network. Arrow keys move through its neurons.");
    rove(this.picture);
  }

  /** The picture with its legend, caption and list of connections. */
  get withWords() {
    const { links, strongest } = this;
    if (!this.neurons.length) return this.caption;
    const legend = html(
      "div",
      { class: "legend" },
      entry(swatch(signColour(1)), "positive"),
      entry(swatch(signColour(-1)), "negative"),
      links.length > 0 && entry(`width: strength, up to ${number(strongest, 3)}`),
      links.some(isRecurrent) && entry("dashed: recurrent"),
    );
    const all = html("details", {}, html("summary", {}, "List the weights"), listLinks(links));
    return [this.picture, this.readout, legend, this.caption, links.length > 0 && all];
  }

  /** Fill each neuron by its value, from a Map by key. Inputs, whose units differ, scale apart. */
  light(values, inputSizes) {
    const computed = this.neurons.filter((neuron) => neuron.role !== "input");
    const sizes = computed
      .map((neuron) => Math.abs(values.get(neuron.key)))
      .filter(Number.isFinite);
    for (const { key, role, element } of this.neurons) {
      const value = values.get(key) ?? 0;
      const size = role === "input" ? inputSizes[-key - 1] : Math.max(1, ...sizes);
      const strength = Math.round(80 * Math.min(1, Math.abs(value) / size)) || 0;
      element.firstChild.style.fill = `color-mix(in srgb, ${signColour(value)} ${strength}%, var(--page))`;
    }
  }

  #touches = (link, thing) => [link, link.source, link.target].includes(thing);

  #trace(thing) {
    this.picture.classList.toggle("tracing", thing !== null);
    for (const link of this.links) link.path.classList.toggle("lit", this.#touches(link, thing));
  }

  #choose(thing) {
    this.#chosen = thing;
    this.#trace(thing);
    const links = this.links.filter((link) => this.#touches(link, thing));
    const computes = thing?.activation && [`: ${thing.activation}, bias `, figure(thing.bias)];
    put(
      this.readout,
      thing?.role && html("p", {}, html("b", {}, thing.name), computes),
      links.length > 0 && listLinks(links),
    );
  }
}
