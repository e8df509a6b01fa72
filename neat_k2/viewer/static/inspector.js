// The side panel about the selected genome.
//
// A tab has `load(context)`, which gives plain data, and `draw(data, context)`. It is `living` if
// what it shows can change while the run goes on.

import { byId, html, note, put, rove, swatch } from "explorer/dom.js";
import { explain } from "explorer/explain.js";
import { estimate } from "explorer/fitness.js";
import { whole } from "explorer/format.js";
import { speciesColour } from "explorer/palette.js";
import { changes, family, genes, network, scores } from "explorer/panels.js";
import { Part } from "explorer/part.js";
import { figure } from "explorer/table.js";
import { trial } from "explorer/trial.js";

const TABS = { network, try: trial, explain, genes, scores, changes, family };

export class Inspector {
  #identity = new Part(byId("facts"), (error) => put(byId("facts"), note(error.message)));
  #panel = new Part(byId("panel"), (error) => put(byId("panel"), note(error.message)));

  constructor(explorer) {
    this.explorer = explorer;
    for (const button of byId("tabs").children) {
      button.addEventListener("click", () => explorer.go({ tab: button.dataset.tab }));
    }
    rove(byId("tabs"), (button) => button.click());
    byId("visit").addEventListener("click", () => this.#visit(explorer.selected));
    // Someone who is at work in a tab does not want the next champion to take its place.
    for (const name of ["click", "input"]) {
      byId("panel").addEventListener(name, () => explorer.route.key === null && explorer.browse());
    }
  }

  show() {
    const { source, summary, selected: key, route, version, recovered } = this.explorer;
    put(byId("selected"), `Genome ${key}`);
    byId("is-champion").hidden = key !== summary.champion;
    byId("is-best").hidden = key !== summary.best || key === summary.champion;
    for (const button of byId("tabs").children) {
      button.setAttribute("aria-selected", button.dataset.tab === route.tab);
      button.tabIndex = button.dataset.tab === route.tab ? 0 : -1;
    }
    byId("panel").setAttribute("aria-label", route.tab);

    const tab = TABS[route.tab];
    const link = (other) =>
      html("button", { class: "link", onclick: () => this.#visit(other) }, `${other}`);
    const context = { source, key, link };
    return Promise.all([
      this.#identity.show({
        topic: [source.id, key],
        version,
        load: async () => [await source.genome(key), key === summary.best && summary.best_fitness],
        draw: (answer) => describe(...answer),
      }),
      this.#panel.show({
        topic: [source.id, key, route.tab, recovered],
        version: tab.living && version,
        load: () => tab.load(context),
        draw: (data, fresh) => {
          const scrollTop = fresh ? 0 : byId("panel").scrollTop;
          put(byId("panel"), tab.draw(data, context)).scrollTop = scrollTop;
        },
      }),
    ]);
  }

  async #visit(key) {
    if (await this.explorer.visit(key)) this.explorer.stage.takeKeys();
  }
}

/** `record` is the run's best single fitness if this genome got it, and else false. */
function describe(genome, record) {
  const { birth, last, species, fitness, error, nodes, weights } = genome;
  const facts = {
    [error > 0 ? "Estimated fitness" : "Fitness"]: estimate(genome),
    ...(record !== false && record !== fitness && { "Luckiest fitness": figure(record) }),
    ...(birth === last ? { Generation: `${birth}` } : { Generations: `${birth}–${last}` }),
    Species: [swatch(speciesColour(species), "dot"), `${species ?? "–"}`],
    "Node genes": whole(nodes),
    Weights: whole(weights),
  };
  const fact = ([name, value]) => html("div", {}, html("dt", {}, name), html("dd", {}, value));
  put(byId("facts"), Object.entries(facts).map(fact));
}
