// The page's state, which is a source and a route, and what changes it.

import { announce, complain, dismiss } from "explorer/dialog.js";
import { byId } from "explorer/dom.js";
import { Generations } from "explorer/generations.js";
import { continuation, describeRun, describeTrouble } from "explorer/header.js";
import { Inspector } from "explorer/inspector.js";
import { FOLLOWING, readRoute, writeRoute } from "explorer/route.js";
import { openSource, outages } from "explorer/source.js";
import { RUN_VIEWS, Stage } from "explorer/stage.js";

export class Explorer {
  #move = 0;
  #recovered = 0;
  #trouble = null;
  #rendered = null;

  constructor() {
    this.stage = new Stage(this);
    this.inspector = new Inspector(this);
    this.generations = new Generations(this);
  }

  get summary() {
    return this.source?.summary;
  }

  /** The genome that the view is about. */
  get focus() {
    return this.route.key ?? this.summary.champion;
  }

  get selected() {
    return this.route.pick ?? this.focus;
  }

  /** The place in the summary's series of the picked generation, or of the last one before it. */
  get generationIndex() {
    const wanted = this.route.gen ?? Infinity;
    return Math.max(
      0,
      this.summary.series.generation.findLastIndex((held) => held <= wanted),
    );
  }

  /** Changes when the server is back after failing to answer. */
  get recovered() {
    return this.#recovered;
  }

  /** Changes whenever an answer may have, for the version of a Part. */
  get version() {
    return [this.summary.revision, this.#recovered];
  }

  /** Change part of the route, as a new entry in the browser's history if `push`. */
  go(change, { push = false } = {}) {
    this.route = { ...this.route, ...change };
    writeRoute(this.route, !push);
    return this.#render();
  }

  /** `go`, and stop following the run: what is on show now stays. */
  browse(change = {}, options = {}) {
    const gen = this.summary.series.generation[this.generationIndex];
    return this.go({ run: this.summary.run, key: this.focus, gen, ...change }, options);
  }

  select = (key) => this.browse({ pick: key === this.focus ? null : key });

  pickGeneration = (index) => {
    const gen = this.summary.series.generation[index];
    if (gen !== undefined) this.browse({ gen });
  };

  /** Make a genome the focus and select it. Gives false if there is no such genome. */
  async centre(key, change = {}) {
    dismiss();
    const { source } = this;
    const genome = await this.#unlessOvertaken(source.pedigree.get(key) ?? source.genome(key));
    if (!genome) return false;
    const view = this.stage.offers(this.route.view, key) ? this.route.view : "both";
    this.browse({ key, pick: null, gen: genome.birth, view, ...change }, { push: true });
    this.stage.reveal(key);
    return true;
  }

  /** `centre`, in a view that is about one genome. */
  visit = (key) => this.centre(key, RUN_VIEWS.includes(this.route.view) ? { view: "both" } : {});

  /** A view of one genome shows the selected one. */
  chooseView(view) {
    const moves = this.route.pick !== null && !RUN_VIEWS.includes(view);
    return this.go({ view, ...(moves && { key: this.selected, pick: null }) }, { push: true });
  }

  chooseRun = (run) => this.#enter({ ...this.route, ...FOLLOWING, run }, { push: true });

  follow() {
    const isNewest = this.summary.run === this.summary.runs.at(-1).id;
    return this.go({ ...FOLLOWING, run: isNewest ? null : this.summary.run });
  }

  /** Show what the address asks for. */
  arrive = () => this.#enter(readRoute());

  /** Take in whatever has happened to the run file since the last look. */
  async catchUp() {
    if (!this.source) return this.arrive();
    const { source, summary: old } = this;
    // Runs that are recorded side by side take turns at being the latest.
    const wantsLatest = () => this.route.run === null && old.status !== "running";
    let news;
    try {
      news = await source.catchUp(wantsLatest());
    } catch (error) {
      if (source === this.source) describeTrouble((this.#trouble = error));
      return;
    }
    if (source !== this.source || document.body.ariaBusy === "true") return;
    const wasLost = this.#trouble !== null || this.#recovered !== outages;
    [this.#trouble, this.#recovered] = [null, outages];
    const heir = continuation(this.summary);
    if (news === "replaced") {
      await this.#enter({ ...this.route, ...FOLLOWING }, { reopen: true });
      announce("The run file was replaced. This is what it holds now.");
    } else if (news === "overtaken" && wantsLatest()) {
      await this.#moveOn(null, old);
    } else if (heir && heir.id !== continuation(old)?.id && this.#livesOnIn(heir)) {
      await this.#moveOn(heir.id, old);
    } else if (this.summary !== this.#rendered || wasLost) {
      await this.#render();
    }
  }

  /** Whether the genomes on show were born before a continuation parted from this run. */
  #livesOnIn(heir) {
    const keys = [this.route.key, this.route.pick].filter((key) => key !== null);
    return keys.every((key) => this.source.pedigree.get(key)?.birth <= heir.branched_after);
  }

  async #moveOn(run, old) {
    await this.#enter({ ...this.route, run });
    const { id, parent } = this.summary.runs.find((each) => each.id === this.summary.run);
    const which = parent === old.run ? `which continues run ${parent}` : "the latest in the file";
    if (id !== old.run) announce(`Now showing run ${id}, ${which}.`);
  }

  /** Go to a route that may name another run, or things that do not exist. */
  async #enter(route, { reopen = false, ...options } = {}) {
    const open = async () => {
      let source = this.source;
      if (reopen || route.run === null || route.run !== this.summary?.run) {
        source = await openSource(route.run).catch(async (error) => {
          const latest = await openSource(null).catch(() => Promise.reject(error));
          complain(error);
          Object.assign(route, FOLLOWING);
          return latest;
        });
        const same = ["file", "run"].every((name) => source.summary[name] === this.summary?.[name]);
        if (same && !reopen) source = this.source;
      }
      for (const name of ["key", "pick"].filter((each) => route[each] !== null)) {
        await source.genome(route[name]).catch((error) => {
          complain(error);
          route[name] = null;
        });
      }
      return source;
    };
    const source = await this.#unlessOvertaken(open(), this.source ? complain : describeTrouble);
    if (!source) return;

    [this.source, this.route, this.#trouble] = [source, route, null];
    await this.go(route.key === null ? {} : { run: source.summary.run }, options);
  }

  /** The result of a move by the user; undefined if it fails, or if they have made another. */
  async #unlessOvertaken(promise, fail = complain) {
    const move = ++this.#move;
    document.body.ariaBusy = true;
    const result = await Promise.resolve(promise).catch((error) => {
      if (move === this.#move) fail(error);
    });
    if (move !== this.#move) return;
    document.body.ariaBusy = false;
    return result;
  }

  async #render() {
    this.#rendered = this.summary;
    describeRun(this.source, this.route.key === null);
    if (this.#trouble) describeTrouble(this.#trouble);
    if (byId("explorer").hidden) return;
    // The generations come first, since their height decides the stage's.
    await Promise.all([this.generations.show(), this.stage.show(), this.inspector.show()]);
  }
}
