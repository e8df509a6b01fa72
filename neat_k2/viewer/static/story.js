// A genome's whole main line as a list of milestones, each compared with the one above it.

import { byId, caption, html, put, rove } from "explorer/dom.js";
import { chip, gain, markKey } from "explorer/fitness.js";
import { counted, whole } from "explorer/format.js";
import { rankScale } from "explorer/palette.js";
import { drawPortrait } from "explorer/sketch.js";

export class StoryView {
  element = byId("story");

  constructor(explorer) {
    this.explorer = explorer;
    rove(this.element, (button) => button.click());
  }

  request() {
    const { source, focus, version } = this.explorer;
    const load = () => source.ask("story", focus);
    return { topic: focus, version, load, draw: (story, fresh) => this.#draw(story, fresh) };
  }

  mark = () => markKey(this.element, this.explorer.selected, true);

  #draw({ milestones, genomes, length }, fresh) {
    const { explorer } = this;
    const { source } = explorer;
    const scale = rankScale(
      genomes.map((genome) => genome.fitness),
      source.pedigree.sign,
    );
    const row = ({ folded, summary }, index) => {
      const [genome, above] = [genomes[index], genomes[index - 1]];
      const portrait = html("span", { class: "portrait" });
      if (source.offers("network", genome.key)) {
        const portray = ({ sketch }) => sketch && put(portrait, drawPortrait(sketch, 4));
        source.ask("network", genome.key).then(portray, () => {}); // the Network tab says why not
      }
      const skipped = folded > 0 && `, by way of ${counted(folded, "ancestor")} not shown`;
      const remark = above
        ? [
            html("b", { class: "gain" }, gain(above, genome)),
            html(
              "span",
              { class: "note" },
              html("span", { class: "change" }, summary),
              ` since ${above.key}`,
              skipped,
            ),
          ]
        : html("b", {}, "The first of the line on record");
      return html(
        "button",
        {
          class: folded ? "milestone folded" : "milestone",
          tabindex: index === genomes.length - 1 ? 0 : -1,
          onclick: () => explorer.select(genome.key),
          ondblclick: () => explorer.centre(genome.key, { view: "both" }),
        },
        html("span", { class: "note" }, `gen ${genome.birth}`),
        html("span", { class: "station" }, chip(genome, scale, {}, "span")),
        html("span", { class: "remark" }, remark),
        portrait,
      );
    };
    put(this.element, milestones.map(row));
    if (fresh) this.element.scrollTop = 0;
    const tally = `${whole(genomes.length - 1)} of ${counted(length - 1, "main-line ancestor")}`;
    caption(
      [html("b", {}, `Genome ${genomes.at(-1).key}: `), tally],
      scale.legend("fitness, by rank"),
    );
  }
}
