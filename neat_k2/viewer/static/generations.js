// Pick a generation, in the charts or with the slider, and list its genomes.

import { Charts } from "explorer/charts.js";
import { byId, html, latestOnly, note, put, rove } from "explorer/dom.js";
import { whole } from "explorer/format.js";
import { fitnessScale, speciesColour } from "explorer/palette.js";

const CHIPS_AT_ONCE = 150;

export class Generations {
  #latest = latestOnly();
  index = 0;

  /** `on` holds the callbacks centre(key), browse() when the user picks, and fail(error). */
  constructor(on) {
    this.on = on;
    const browse = (index) => {
      on.browse();
      this.pick(index);
    };
    this.step = (by) => browse(Math.max(0, Math.min(this.last, this.index + by)));
    this.charts = new Charts(byId("charts"), browse);
    byId("generation").addEventListener("input", (event) => browse(event.target.valueAsNumber));
    byId("members").addEventListener("focusin", () => on.browse());
    rove(byId("members"));
  }

  get last() {
    return this.series.generation.length - 1;
  }

  draw(source, series) {
    Object.assign(this, { source, series });
    byId("generation").max = this.last;
    this.charts.draw(series);
    this.charts.point(Math.min(this.index, this.last));
  }

  /** Pick a generation by number, or the last one before it that is held. */
  pickGeneration(generation) {
    return this.pick(
      Math.max(
        0,
        this.series.generation.findLastIndex((held) => held <= generation),
      ),
    );
  }

  async pick(index) {
    this.index = index;
    const generation = this.series.generation[index];
    const { population_size: sizes, non_finite: broken, reading } = this.series;
    const facts = [
      `${whole(sizes[index])} genomes`,
      broken[index] && `${broken[index]} without a finite fitness`,
    ];
    this.charts.point(index);
    byId("generation").value = index;
    byId("generation").setAttribute("aria-valuetext", generation);
    put(byId("generation-name"), `Generation ${generation}`);
    byId("reading").title = [...facts, reading[index]].filter(Boolean).join(" · ");
    put(byId("reading"), byId("reading").title);
    byId("members").ariaBusy = true;
    const failed = (error) => {
      byId("members").ariaBusy = false;
      this.on.fail(error);
    };
    const members = await this.#latest(this.source.members(generation)).catch(failed);
    if (!members) return;
    this.#list(members, CHIPS_AT_ONCE);
    byId("members").scrollLeft = 0;
    byId("members").ariaBusy = false;
  }

  mark(key) {
    this.marked = key;
    for (const chip of byId("members").querySelectorAll(".chip")) {
      chip.setAttribute("aria-current", chip.dataset.key === String(key));
    }
  }

  #list(members, count) {
    const { genomes, then, total } = members;
    const fitnesses = genomes.map((genome) => then[genome.key] ?? genome.fitness);
    const scale = fitnessScale(fitnesses);
    const chip = ({ key, species }, rank) => {
      const [background, color] = scale.colours(fitnesses[rank]);
      const style = { background, color, borderColor: speciesColour(species) };
      const attributes = { class: "chip", "data-key": key, tabindex: rank ? -1 : 0, style };
      const onclick = () => this.on.centre(key);
      return html(
        "button",
        { ...attributes, onclick },
        html("b", {}, `${key}`),
        scale.label(fitnesses[rank]),
      );
    };
    const more = () => {
      this.#list(members, count + CHIPS_AT_ONCE);
      byId("members").children[count].focus();
    };
    const waiting = genomes.length - count;
    put(
      byId("members"),
      genomes.slice(0, count).map(chip),
      waiting > 0 && html("button", { tabindex: -1, onclick: more }, `+${whole(waiting)} more`),
      total > genomes.length &&
        note(`${whole(total - genomes.length)} more are left out of this report`),
    );
    this.mark(this.marked);
  }
}
