// From founder to winner: the main line's fitness, and the center of its cluster at a few stages.

import { scaleFor, trace } from "explorer/chart.js";
import { byId, caption, entry, html, note, put, rove, svg, swatch } from "explorer/dom.js";
import { estimate, markKey } from "explorer/fitness.js";
import { whole } from "explorer/format.js";
import { Plot, nearest } from "explorer/plot.js";
import { clamp, padded } from "explorer/scale.js";
import { drawPortrait } from "explorer/sketch.js";

export class StripView {
  element = byId("strip");
  #readout = html("span", { class: "readout" });
  #stages = html("div", { class: "stages" });

  constructor(explorer) {
    this.explorer = explorer;
    const pick = (point, event) => {
      const { key } = nearest(this.line, this.#place, point);
      if (event.detail > 1) explorer.centre(key, { view: "both" });
      else explorer.select(key);
    };
    this.plot = new Plot({ pick, annotate: () => this.#annotate() });
    put(this.element, this.#readout, this.plot.element, this.#stages);
    rove(this.#stages, (button) => button.click());
  }

  request() {
    const { source, focus, recovered } = this.explorer;
    const load = () => source.ask("strip", focus);
    return { topic: focus, version: recovered, load, draw: (strip) => this.#draw(strip) };
  }

  mark() {
    markKey(this.#stages, this.explorer.selected, true);
    this.plot.overlay();
  }

  /** A fitness that is off the scale, or not finite, is put at the edge. */
  #place = ({ birth, fitness }) => {
    const [bottom, top] = this.plot.y.range;
    const value = Number.isFinite(fitness) ? clamp(fitness, bottom, top) : bottom;
    return { x: this.plot.x(birth), y: this.plot.y(value) };
  };

  #draw({ genomes: line, stages }) {
    const { explorer } = this;
    const { generation, best_fitness: best } = explorer.summary.series;
    const [births, fitnesses] = [line.map((g) => g.birth), line.map((g) => g.fitness)];
    const bestSoFar = best.filter((_, at) => generation[at] <= births.at(-1));
    const genomeOf = (stage) => line.find((genome) => genome.key === stage.key);
    const badge = (stage, index) => {
      const { x, y } = this.#place(genomeOf(stage));
      const place = { class: "stage-mark", transform: `translate(${x} ${y})` };
      return svg("g", place, svg("circle", { r: 8 }), svg("text", { y: 4 }, `${index + 1}`));
    };
    const point = (genome) => {
      const { x, y } = this.#place(genome);
      return svg("circle", { class: "point", "data-key": genome.key, cx: x, cy: y, r: 2.5 });
    };
    const panel = (stage, index) => {
      const { key, birth } = genomeOf(stage);
      const onclick = () => explorer.select(key);
      const ondblclick = () => explorer.centre(key, { view: "both" });
      return html(
        "button",
        { "data-key": key, tabindex: index ? -1 : 0, onclick, ondblclick },
        html("b", {}, `${index + 1}. Genome ${key}`),
        html("span", { class: "note" }, `gen ${birth}, cluster of ${whole(stage.size)}`),
        stage.sketch ? drawPortrait(stage.sketch, 1.4) : note("Too large to sketch"),
      );
    };
    this.line = line;
    put(this.#stages, stages.map(panel));
    this.plot.draw({
      title: "The main line's fitness",
      xLabel: "generation",
      yLabel: "fitness",
      x: padded([births[0], births.at(-1)], 0.03),
      y: (_, pixels) => {
        const { range } = scaleFor([...fitnesses, ...bestSoFar], pixels);
        return scaleFor(range, pixels, "whole"); // twice the usual room, for the badges
      },
      marks: (x, y) => [
        svg("path", { class: "line best", d: trace(generation, bestSoFar, x, y) }),
        svg("path", { class: "line main", d: trace(births, fitnesses, x, y) }),
        line.map(point),
        stages.map(badge),
      ],
    });
    caption(
      [
        html("b", {}, `Genome ${line.at(-1).key}: `),
        "each network is the mean of an ancestor and the genomes most like it",
      ],
      [
        entry(swatch("var(--highlight)"), "main line"),
        entry(swatch("var(--positive)"), "generation's best"),
      ],
    );
  }

  #annotate() {
    const pointed = this.plot.pointer && nearest(this.line, this.#place, this.plot.pointer);
    const selected = this.line.find((genome) => genome.key === this.explorer.selected);
    const genome = pointed ?? selected;
    const facts =
      genome && html("span", {}, `generation ${genome.birth}, fitness `, estimate(genome));
    put(this.#readout, genome && [html("b", {}, `Genome ${genome.key}`), facts]);
    const ring = (kind, each) => {
      const { x, y } = this.#place(each);
      return svg("circle", { class: kind, cx: x, cy: y, r: 10 });
    };
    return [selected && ring("cursor", selected), pointed && ring("ghost", pointed)];
  }
}
