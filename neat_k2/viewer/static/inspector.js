// The side panel about the selected genome.

import { byId, html, latestOnly, note, put, rove } from "explorer/dom.js";
import { number, whole } from "explorer/format.js";
import { speciesColour } from "explorer/palette.js";
import { PANELS } from "explorer/panels.js";

const PATIENCE_MS = 150;

export class Inspector {
  #latest = latestOnly();
  #tab = Object.keys(PANELS)[0];

  /** `centre` is called with the key of a genome that the user wants to go to. */
  constructor(centre) {
    this.centre = centre;
    const tab = (name) => html("button", { role: "tab", onclick: () => this.#open(name) }, name);
    put(byId("tabs"), Object.keys(PANELS).map(tab));
    rove(byId("tabs"), (button) => button.click());
  }

  show(source, genome, summary) {
    Object.assign(this, { source, genome });
    this.describe(genome, summary);
    return this.#open(this.#tab);
  }

  describe(genome, summary) {
    const { key, birth, last, species, fitness, nodes, weights } = genome;
    const dot = html("i", { class: "swatch dot", style: { background: speciesColour(species) } });
    const isBest = key === summary.best;
    const figure = (value) => html("span", { title: number(value, 9) }, number(value, 7));
    // A genome that lives on is evaluated again, and a noisy task gives it another fitness.
    const varied = isBest && number(summary.best_fitness, 7) !== number(fitness, 7);
    const facts = {
      ...(varied && { "Best fitness": figure(summary.best_fitness) }),
      [varied || birth !== last ? "Last fitness" : "Fitness"]: figure(fitness),
      [birth === last ? "Generation" : "Generations"]:
        birth === last ? `${birth}` : `${birth}–${last}`,
      Species: [dot, `${species ?? "–"}`],
      "Node genes": whole(nodes),
      Weights: whole(weights),
    };
    const fact = ([name, value]) => html("div", {}, html("dt", {}, name), html("dd", {}, value));
    put(
      byId("identity"),
      html(
        "div",
        { class: "title" },
        html("h2", {}, `Genome ${key}`),
        isBest && html("span", { class: "badge" }, "★ best"),
        html("button", { onclick: () => this.centre(key) }, "Centre here"),
      ),
      html("dl", { class: "facts" }, Object.entries(facts).map(fact)),
    );
  }

  async #open(name) {
    this.#tab = name;
    for (const tab of byId("tabs").children) {
      tab.setAttribute("aria-selected", tab.textContent === name);
      tab.tabIndex = tab.textContent === name ? 0 : -1;
    }
    const panel = byId("panel");
    panel.setAttribute("aria-label", name);
    panel.setAttribute("aria-busy", true);
    // The old content stays for a moment, so that a quick answer does not flicker.
    clearTimeout(this.timer);
    this.timer = setTimeout(() => put(panel, note("Reading…")), PATIENCE_MS);
    const link = (key) =>
      html("button", { class: "link", onclick: () => this.centre(key) }, `${key}`);
    const filling = PANELS[name]({ source: this.source, genome: this.genome, link });
    const content = await this.#latest(filling).catch((error) => note(error.message));
    if (!content) return;
    clearTimeout(this.timer);
    put(panel, content).setAttribute("aria-busy", false);
    panel.scrollTop = 0;
  }
}
