// Any measure or named score as one large chart.

import { ARROWS } from "explorer/camera.js";
import { Chart } from "explorer/chart.js";
import { byId, caption, entry, offer, put } from "explorer/dom.js";
import { SCORE, chartsOf, chartsOfScores } from "explorer/measures.js";

export class ChartView {
  element = byId("chart");

  constructor(explorer) {
    this.explorer = explorer;
    this.chart = new Chart((gen) => gen !== undefined && explorer.browse({ gen }), true);
    put(this.element, this.chart.readout, this.chart.plot.element);
    byId("measure").addEventListener("change", (event) =>
      explorer.go({ chart: event.target.value }),
    );
    byId("scale").addEventListener("change", () => this.#draw(this.chart.chart));
    this.element.addEventListener("keydown", (event) => {
      const [across] = ARROWS[event.key] ?? [0];
      if (!across || event.altKey || event.metaKey) return;
      event.preventDefault();
      if (event.shiftKey) this.chart.plot.pan(-80 * across, 0);
      else explorer.pickGeneration(explorer.generationIndex + across);
    });
  }

  request() {
    const { source, summary, route, version } = this.explorer;
    const load = async () => {
      // Reading the scores takes a while, so they are read again only while one is on show.
      if (source !== this.scoresOf || route.chart.startsWith(SCORE)) {
        const offered = source.offers("score_series");
        this.scores = offered ? (await source.ask("score_series")).scores : [];
        this.scoresOf = source;
      }
      const charts = { ...chartsOf(summary), ...chartsOfScores(this.scores) };
      const name = Object.hasOwn(charts, route.chart) ? route.chart : "fitness";
      const options = Object.entries(charts).map(([each, { title }]) => [each, title]);
      return { name, options, chart: charts[name] };
    };
    const draw = ({ name, options, chart }) => {
      offer(byId("measure"), options);
      byId("measure").value = name;
      // The same generations stay in view from one measure to the next.
      if (this.shownSource !== source) this.fit();
      this.shownSource = source;
      this.#draw(chart);
    };
    return { topic: route.chart, version, load, draw };
  }

  mark() {
    const { summary, generationIndex } = this.explorer;
    this.chart.point(summary.series.generation[generationIndex]);
  }

  zoom = (factor) => this.chart.plot.zoom(factor);

  fit = () => this.chart.plot.fit();

  #draw(chart) {
    byId("scale").disabled = Boolean(chart.fraction);
    this.chart.draw(chart, byId("scale").value);
    const robust = byId("scale").value === "robust" && !chart.fraction;
    caption(chart.about, [
      robust && entry("▲▼ far off the scale"),
      entry("scroll or pinch to zoom"),
    ]);
  }
}
