// The page's state: which run and genome are shown, and what changes when the user moves on.

import { complain, dismiss } from "explorer/dialog.js";
import { byId, html, latestOnly, put } from "explorer/dom.js";
import { counted, whole } from "explorer/format.js";
import { Generations } from "explorer/generations.js";
import { Inspector } from "explorer/inspector.js";
import { chooseKin } from "explorer/kin.js";
import { drawPortrait } from "explorer/network.js";
import { readRoute, writeRoute } from "explorer/route.js";
import { openSource } from "explorer/source.js";
import { chartOfStory } from "explorer/story.js";
import { Tree } from "explorer/tree.js";

export class Explorer {
  #latest = latestOnly();
  #expanded = new Map();

  constructor() {
    this.tree = new Tree(byId("tree"), {
      select: (key) => this.browse(() => this.#select(key)),
      centre: (key) => this.go({ key }),
      expand: (birth) => this.browse(() => this.#expand(birth)),
    });
    this.inspector = new Inspector((key) => this.go({ key }).then(() => byId("tree").focus()));
    this.generations = new Generations({
      centre: (key) => this.go({ key }, { keepGeneration: true }),
      browse: () => this.browse(),
      fail: complain,
    });
  }

  /** Do something that the user asked for; the page then stops jumping to each new best genome. */
  browse(action = () => {}) {
    byId("follow").checked = false;
    return action();
  }

  /** Change part of the route, as a new step in the browser's history unless `replace`. */
  go(change, options = {}) {
    if ("key" in change) this.browse();
    dismiss();
    const route = { ...this.route, ...change };
    if ("key" in change && route.view === "story" && !this.source.offers("story", route.key))
      route.view = "both";
    return this.#show(route, options);
  }

  /** Show what the address asks for, or else the latest run's best genome. */
  async arrive() {
    const route = readRoute();
    const reloaded = history.state !== null && !this.source;
    if (route.key !== null && !reloaded) this.browse();
    try {
      if (!this.source || (this.source.live && route.run !== this.summary.run))
        await this.#open(route.run);
    } catch (error) {
      complain(error);
      if (route.run !== null) await this.#open(null).catch(complain);
      route.key = null;
    }
    if (!this.summary) return;
    this.route = { ...route, run: this.summary.run };
    if (this.summary.best === null) return writeRoute({ run: this.summary.run }, true);
    const shown = route.key !== null && (await this.#show(this.route, { replace: true }));
    if (shown === false)
      await this.#show({ ...this.route, key: this.summary.best }, { replace: true });
  }

  /** Take in the generations recorded since the last look. */
  async catchUp() {
    const { source, summary: old } = this;
    // The last generation is asked for again, since a second call to run() evaluates it anew.
    const start = Math.max(0, old.series.generation.length - 1);
    const summary = await source.summary(start);
    if (source !== this.source || summary.revision === old.revision) return;
    for (const [name, values] of Object.entries(old.series)) {
      summary.series[name] = values.slice(0, start).concat(summary.series[name]);
    }
    this.#describe(summary);
    if (summary.best === null) return;
    if (byId("follow").checked || !this.shown) await this.follow();
    // The past does not change, so only a tree with descendants can have grown.
    if (["both", "descendants"].includes(this.route.view)) {
      await this.#show(this.route, { replace: true, stay: true });
    }
  }

  /** Show the best genome so far, and the latest generation. */
  async follow() {
    const key = this.summary.best;
    if (key !== this.shown?.key) {
      await this.#show({ ...this.route, key }, { replace: true, keepGeneration: true });
    }
    await this.generations.pick(this.generations.last);
  }

  async #open(run) {
    const source = await openSource(run);
    const summary = await source.summary();
    this.source = source;
    this.tree.chart = this.selected = this.shown = null;
    this.#describe(summary);
  }

  #describe(summary) {
    this.summary = summary;
    const { status, kind, generations, genome_count: genomes, runs, best } = summary;
    const running = this.source.live && status === "running";
    put(
      byId("status"),
      [status, kind, counted(generations, "generation"), counted(genomes, "genome")].join(" · "),
    );
    byId("status").className = running ? "running" : "";
    byId("following").hidden = !running;
    byId("left-out").hidden = this.source.live;
    // Options are updated in place, since replacing them would close an open list.
    runs.forEach(([value, label], index) => {
      put(
        byId("runs").options[index] ?? byId("runs").appendChild(html("option", { value })),
        label,
      );
    });
    byId("runs").value = summary.run;
    byId("runs").hidden = runs.length < 2 || !this.source.live;
    byId("empty").hidden = best !== null;
    byId("explorer").hidden = byId("best").disabled = byId("key").disabled = best === null;
    if (best !== null) this.generations.draw(this.source, summary.series);
  }

  /** Gives true if the route is shown, false if it cannot be, and undefined if overtaken. */
  async #show(route, { replace = false, keepGeneration = false, stay = false }) {
    if (stay && (document.body.ariaBusy === "true" || !this.shown)) return;
    const { source } = this;
    const story = route.view === "story";
    document.body.ariaBusy = true;
    // A second key press builds on this route, even before the answer is here.
    this.route = route;
    let answer;
    try {
      answer = await this.#latest(story ? source.story(route.key) : source.kin(route));
    } catch (error) {
      complain(error);
      this.route = this.shown ?? route;
      document.body.ariaBusy = false;
      return false;
    }
    if (!answer || source !== this.source) return;
    const moved = route.key !== this.tree.chart?.focus.key;
    Object.assign(this, { shown: route, answer });
    writeRoute(route, replace);
    if (!stay) this.#expanded.clear();
    this.#draw(stay);
    if (stay) {
      this.inspector.describe(source.pedigree.get(this.selected), this.summary);
    } else {
      this.tree.frame();
      if (moved || !this.tree.selected) this.#select(route.key);
      if (moved && !keepGeneration) this.generations.pickGeneration(this.tree.chart.focus.birth);
    }
    document.body.ariaBusy = false;
    return true;
  }

  #draw(holdStill) {
    const { shown: route, answer, source } = this;
    const story = route.view === "story";
    const chart = story
      ? chartOfStory(source.pedigree, route.key, answer)
      : chooseKin(source.pedigree, route, this.#expanded, answer.partial);
    this.tree.draw(chart, holdStill);
    this.tree.select(this.selected);
    if (story) this.#portray(chart);
    const phrase = ({ noun, shown, total, partial }) => {
      if (shown === total && !partial) return counted(total, noun);
      return `${whole(shown)} of ${partial ? "at least " : ""}${counted(total, noun)}`;
    };
    const reach = story ? "" : ` within ${counted(route.depth, "step")}`;
    put(
      byId("tally"),
      html("b", {}, `Genome ${route.key}: `),
      chart.tally.map(phrase).join(" and ") + reach,
    );
    for (const button of byId("views").children)
      button.ariaPressed = button.dataset.view === route.view;
    byId("depth").value = byId("depth-value").value = route.depth;
    byId("depth").disabled = story;
  }

  /** Add each genome's network, newest first, for as long as the chart is the one on show. */
  async #portray(chart) {
    for (const key of [...chart.genomes.keys()].reverse()) {
      if (!this.source.offers("detail", key)) continue;
      const detail = await this.source.detail(key).catch(complain);
      if (chart !== this.tree.chart) return;
      if (detail?.network) this.tree.portray(key, drawPortrait(detail.network));
    }
  }

  #expand(birth) {
    this.#expanded.set(birth, (this.#expanded.get(birth) ?? 0) + 1);
    this.#draw(true);
  }

  #select(key) {
    this.tree.select(key);
    if (key === this.selected) return;
    this.selected = key;
    this.generations.mark(key);
    this.inspector.show(this.source, this.source.pedigree.get(key), this.summary);
  }
}
