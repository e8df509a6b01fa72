// Where one run's data comes from: the local server, or the excerpt inside a report. Both have the
// run's `summary` and `pedigree`, and answer the questions that questions.py lists.

import { byId } from "explorer/dom.js";
import { clickFinished } from "explorer/gestures.js";
import { Pedigree } from "explorer/pedigree.js";

/** How often the server could not be reached, so that what failed then can be asked again. */
export let outages = 0;

async function fetchAnswer(question, query) {
  const given = Object.entries(query).filter(([, value]) => value !== null);
  let response, answer;
  try {
    response = await fetch(`api/${question}?${new URLSearchParams(given)}`);
    answer = await response.json();
  } catch {
    outages++;
    throw new Error("The server does not answer. Start neat-k2 view again, on the same port.");
  }
  await clickFinished();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

let servers = 0;

class Server {
  live = true;
  id = ++servers;

  constructor(summary) {
    this.summary = summary;
    this.pedigree = new Pedigree(summary.minimises);
  }

  offers = () => true;

  async ask(question, of = null, more = {}) {
    const { run, file } = this.summary;
    const answer = await fetchAnswer(question, { run, file, of, ...more });
    if (answer.genomes) answer.genomes = this.pedigree.add(answer.genomes);
    return answer;
  }

  kin = (key, view, depth) => this.ask("kin", key, { view, depth });
  genome = async (key) => (await this.kin(key, "ancestors", 0)).genomes[0];
  members = (generation) => this.ask("members", generation);

  /**
   * Take in what was recorded since the last look. Gives "replaced" if the file holds something else
   * now, and "overtaken" if `latest` is set and the latest run is another.
   */
  async catchUp(latest) {
    const old = this.summary;
    // The last generation may be evaluated again, and the one before shows that nothing else was.
    const start = Math.max(0, old.series.generation.length - 2);
    const look = (run) => fetchAnswer("summary", { run, start, since: old.revision });
    const news = await look(latest ? null : old.run).catch(async (error) => {
      const other = await look(null); // a new file may lack this run
      if (other.file === old.file) throw error;
      return other;
    });
    if (news.file !== old.file) return "replaced";
    if (news.run !== old.run) return "overtaken";
    if (news.revision === old.revision) return;
    const differs = (name) => news.series[name]?.[0] !== old.series[name][start];
    const settled = old.series.generation.length > 1;
    if (settled && ["generation", "mean_fitness", "diversity"].some(differs)) return "replaced";
    for (const [name, values] of Object.entries(news.series)) {
      news.series[name] = old.series[name].slice(0, start).concat(values);
    }
    this.summary = news;
  }
}

class Report {
  live = false;
  id = 0;

  constructor(held) {
    this.held = held;
    this.summary = held.summary;
    this.pedigree = new Pedigree(held.summary.minimises);
    this.pedigree.add(held.genomes);
  }

  #need(answer, what) {
    if (answer) return answer;
    throw new Error(
      `This report has no room for ${what}. For everything, run neat-k2 view on the run file.`,
    );
  }

  #find = (question, of) => this.held.answers[`${question}/${of ?? ""}`];

  offers = (question, of) => Boolean(this.#find(question, of));

  async ask(question, of = null) {
    const answer = this.#need(this.#find(question, of), "this");
    if (answer.error) throw new Error(answer.error);
    return answer.genomes ? { ...answer, genomes: this.pedigree.add(answer.genomes) } : answer;
  }

  kin = async () => ({ partial: this.held.partial });

  async genome(key) {
    if (this.held.partial) return this.#need(this.pedigree.get(key), `a genome ${key}`);
    if (!this.pedigree.get(key)) throw new Error(`This run has no genome ${key}.`);
    return this.pedigree.get(key);
  }

  async members(generation) {
    const { keys, ...rest } = this.held.members[generation];
    return { genomes: keys.map(this.pedigree.get), ...rest };
  }
}

let report;

/** The source of a run, or of the latest if `run` is null. A report has only its own. */
export async function openSource(run) {
  if (byId("excerpt")) return (report ??= new Report(JSON.parse(byId("excerpt").textContent)));
  return new Server(await fetchAnswer("summary", { run, start: 0 }));
}
