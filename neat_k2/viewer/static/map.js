// The population as points on the two axes of weight space along which it varies most.

import { ARROWS } from "explorer/camera.js";
import { byId, caption, entry, html, put, svg, swatch } from "explorer/dom.js";
import { counted, number, percent } from "explorer/format.js";
import { rankScale, speciesColour } from "explorer/palette.js";
import { Plot, nearest } from "explorer/plot.js";
import { clamp, extent, padded } from "explorer/scale.js";

const REACH = 14;

export class MapView {
  element = byId("map");
  #readout = html("span", { class: "readout" });
  #updates = 0;

  constructor(explorer) {
    this.explorer = explorer;
    const pick = (point, event) => {
      const dot = this.#dotAt(point);
      if (dot && event.detail > 1) explorer.visit(dot.key);
      else if (dot) this.#select(dot);
    };
    this.plot = new Plot({ pick, annotate: () => this.#annotate(), zooms: true });
    put(this.element, this.#readout, this.plot.element);
    byId("colour").addEventListener("change", () => this.#draw());
    // A map takes seconds to make, which would slow the run if it were made for each generation.
    byId("remap").addEventListener("click", () => {
      this.#updates++;
      explorer.go({});
    });
    this.element.addEventListener("keydown", (event) => this.#press(event));
  }

  request() {
    const { source, recovered } = this.explorer;
    const draw = (map) => {
      const dot =
        (generation) =>
        ([key, x, y, fitness, species]) => ({ key, x, y, fitness, species, generation });
      this.map = map;
      this.rows = map.samples.map((sample) => sample.dots.map(dot(sample.generation)));
      this.line = map.samples.filter((s) => s.ancestor).map((s) => dot(s.generation)(s.ancestor));
      this.dots = [...this.rows.flat(), ...this.line];
      this.#draw();
      this.fit();
    };
    return { topic: this.#updates, version: recovered, load: () => source.ask("map"), draw };
  }

  mark() {
    const { series } = this.explorer.summary;
    byId("remap").hidden = series.generation.at(-1) <= this.map.samples.at(-1).generation;
    this.plot.overlay();
  }

  zoom = (factor) => this.plot.zoom(factor);

  fit = () => this.plot.fit();

  #place = (dot) => ({ x: this.plot.x(dot.x), y: this.plot.y(dot.y) });

  #dotAt = (point) => nearest(this.dots, this.#place, point, REACH);

  #select({ key, generation }) {
    this.explorer.browse({ pick: key, gen: generation });
  }

  /** The selected genome's dot. One that lived for several generations has one in each. */
  get #selected() {
    const own = this.dots.filter((dot) => dot.key === this.explorer.selected);
    return own.find((dot) => dot.generation === this.explorer.route.gen) ?? own[0];
  }

  #draw() {
    const { samples, explained, champion } = this.map;
    const by = byId("colour").value;
    const dots = this.rows.flat();
    const scale = rankScale(
      dots.map((dot) => dot[by]),
      by === "fitness" ? this.explorer.source.pedigree.sign : 1,
    );
    const fill = (dot) =>
      by === "species" ? speciesColour(dot.species) : scale.colours(dot[by])[0];
    const r = clamp(110 / Math.sqrt(dots.length), 2.4, 5);
    const star = this.line.findLast((dot) => dot.key === champion);
    const axis = (name, at) => `${name} axis (${percent(explained[at])} of the variance)`;
    this.plot.draw({
      title: "The population in weight space",
      xLabel: axis("first", 0),
      yLabel: axis("second", 1),
      x: padded(extent(this.dots.map((dot) => dot.x))),
      y: padded(extent(this.dots.map((dot) => dot.y))),
      marks: (x, y) => {
        const path = (kind, points) =>
          points.length > 0 &&
          svg("path", {
            class: `line ${kind}`,
            d: `M${points.map(([a, b]) => `${x(a)} ${y(b)}`).join("L")}`,
          });
        const circle = (dot) =>
          svg("circle", {
            class: "point",
            "data-key": dot.key,
            cx: x(dot.x),
            cy: y(dot.y),
            r,
            style: { fill: fill(dot) },
          });
        return [
          svg("g", {}, dots.map(circle)),
          path(
            "centers",
            samples.map((sample) => sample.center),
          ),
          path(
            "main",
            this.line.map((dot) => [dot.x, dot.y]),
          ),
          star && svg("text", { class: "star", x: x(star.x), y: y(star.y) + 7 }, "★"),
        ];
      },
    });
    const span = `${samples[0].generation} to ${samples.at(-1).generation}`;
    caption(`A sample of ${counted(dots.length, "genome")} from generations ${span}`, [
      by === "species"
        ? entry(swatch(speciesColour(1), "dot"), "species")
        : scale.legend(by === "fitness" ? "fitness, by rank" : by),
      entry(swatch("var(--ink)"), "center's path"),
      entry(swatch("var(--highlight)"), "champion's main line"),
    ]);
  }

  #annotate() {
    const pointed = this.plot.pointer && this.#dotAt(this.plot.pointer);
    const dot = pointed ?? this.#selected;
    const facts =
      dot?.fitness === undefined
        ? "on the main line"
        : `fitness ${number(dot.fitness, 6)} in generation ${dot.generation}`;
    put(
      this.#readout,
      dot
        ? [html("b", {}, `Genome ${dot.key}`), html("span", {}, facts)]
        : "Click a point to select its genome, and double-click for its family tree.",
    );
    const ring = (kind, each) => {
      const { x, y } = this.#place(each);
      return this.plot.holds({ x, y }) && svg("circle", { class: kind, cx: x, cy: y, r: 8 });
    };
    return [this.#selected && ring("cursor", this.#selected), pointed && ring("ghost", pointed)];
  }

  /** Left and right go through the generations, and up and down through one's fitnesses. */
  #press(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key === "Enter") return this.explorer.visit(this.explorer.selected);
    if (!ARROWS[event.key]) return;
    event.preventDefault();
    const [across, down] = ARROWS[event.key];
    if (event.shiftKey) return this.plot.pan(-80 * across, -80 * down);
    const from = this.#selected ?? this.dots.at(-1);
    const at = this.rows.findIndex((row) => row[0].generation === from.generation);
    const row = this.rows[clamp(at + across, 0, this.rows.length - 1)];
    this.#select(row[clamp(this.rows[at].indexOf(from) + down, 0, row.length - 1)]);
  }
}
