// The foot of the page: small charts, a slider that picks a generation, and that one's genomes.

import { Chart } from "explorer/chart.js";
import { byId, html, note, put, rove } from "explorer/dom.js";
import { chip, markKey } from "explorer/fitness.js";
import { counted, whole } from "explorer/format.js";
import { chartsOf } from "explorer/measures.js";
import { rankScale } from "explorer/palette.js";
import { Part } from "explorer/part.js";

const SMALL_CHARTS = ["fitness", "species", "normalized_diversity", "volatility", "mean_weights"];
const CHIPS_AT_ONCE = 150;

export class Generations {
  #part = new Part(byId("members"), (error) => put(byId("members"), note(error.message)));
  #listed = CHIPS_AT_ONCE;

  constructor(explorer) {
    this.explorer = explorer;
    this.charts = SMALL_CHARTS.map((name) => {
      const chart = new Chart((gen) => explorer.browse({ gen }));
      const onclick = () => explorer.go({ view: "charts", chart: name }, { push: true });
      const title = html("button", { class: "link", title: "Enlarge", onclick });
      const words = html("figcaption", {}, title, chart.readout);
      byId("charts").append(html("figure", { class: "chart" }, words, chart.plot.element));
      return { name, chart, title };
    });
    byId("generation").addEventListener("input", (event) =>
      explorer.pickGeneration(event.target.valueAsNumber),
    );
    byId("members").addEventListener("focusin", () => explorer.browse());
    rove(byId("members"));
  }

  show() {
    const { source, summary, route, version, generationIndex: index } = this.explorer;
    const { series } = summary;
    const generation = series.generation[index];
    if (summary !== this.summary) this.#drawCharts(summary);
    this.summary = summary;
    for (const { chart } of this.charts) chart.point(generation);

    Object.assign(byId("generation"), { max: series.generation.length - 1, value: index });
    byId("generation").setAttribute("aria-valuetext", generation);
    put(byId("generation-name"), `Generation ${generation}`);
    const facts = [
      `Generation ${generation}: ${counted(series.population_size[index], "genome")}`,
      series.non_finite[index] && `${series.non_finite[index]} without a finite fitness`,
      // The latest generation's reading is the verdict, which is at the top of the page.
      index < series.generation.length - 1 && series.reading[index],
    ];
    put(byId("reading"), facts.filter(Boolean).join(" · "));
    markKey(byId("members"), this.explorer.selected);

    return this.#part.show({
      topic: [source.id, generation],
      version,
      load: () => source.members(generation),
      draw: (members, fresh) => {
        // Only a generation that the user picked starts again from its best genome.
        if (fresh && route.gen !== null)
          [this.#listed, byId("members").scrollLeft] = [CHIPS_AT_ONCE, 0];
        this.#list(members, generation);
      },
    });
  }

  #drawCharts(summary) {
    const charts = chartsOf(summary);
    for (const { name, chart, title } of this.charts) {
      title.closest("figure").hidden = !charts[name];
      if (!charts[name]) continue;
      if (title.textContent !== charts[name].title) put(title, charts[name].title);
      chart.draw(charts[name]);
    }
  }

  #list(members, generation) {
    const { explorer } = this;
    const list = byId("members");
    const genomes = members.genomes.map((genome) => ({ ...genome, ...members.then[genome.key] }));
    const scale = rankScale(
      genomes.map((genome) => genome.fitness),
      explorer.source.pedigree.sign,
    );
    const button = (genome, rank) => {
      const onclick = () => explorer.centre(genome.key, { gen: generation });
      return chip(genome, scale, { tabindex: rank ? -1 : 0, onclick });
    };
    const more = () => {
      this.#listed += CHIPS_AT_ONCE;
      this.#list(members, generation);
    };
    const [waiting, lacking] = [genomes.length - this.#listed, members.total - genomes.length];
    const { scrollLeft } = list;
    const focused = [...list.children].indexOf(document.activeElement);
    put(
      list,
      genomes.slice(0, this.#listed).map(button),
      waiting > 0 && html("button", { tabindex: -1, onclick: more }, `+${whole(waiting)} more`),
      lacking > 0 && note(`This report has no room for the other ${whole(lacking)}.`),
    );
    list.scrollLeft = scrollLeft;
    list.children[focused]?.focus({ preventScroll: true });
    markKey(list, explorer.selected);
  }
}
