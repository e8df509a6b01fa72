// Where the page's data comes from: the local server, or the snapshot inside a report.
// Both give the same answers, which neat_k2.viewer.answers defines.

import { byId } from "explorer/dom.js";

/** The genomes met so far, without their genes. */
export class Pedigree {
  #genomes = new Map();
  #children = new Map();
  minimises = false;

  add(rows) {
    return rows.map(([key, birth, last, species, fitness, parents, shares, nodes, weights]) => {
      if (!this.#genomes.has(key)) {
        for (const parent of parents) {
          if (!this.#children.has(parent)) this.#children.set(parent, []);
          this.#children.get(parent).push(key);
        }
      }
      const merit = Number.isFinite(fitness)
        ? fitness * (this.minimises ? -1 : 1)
        : -Number.MAX_VALUE;
      const genome = { key, birth, last, species, fitness, merit, parents, shares, nodes, weights };
      this.#genomes.set(key, genome);
      return genome;
    });
  }

  get = (key) => this.#genomes.get(key);
  children = (key) => this.#children.get(key) ?? [];
}

class Server {
  live = true;
  pedigree = new Pedigree();

  constructor(run) {
    this.run = run;
  }

  async #ask(question, query = {}) {
    const search = new URLSearchParams(this.run === null ? query : { run: this.run, ...query });
    const response = await fetch(`api/${question}?${search}`).catch(() => {
      throw new Error("The server does not answer. Start neat-k2 view again.");
    });
    const answer = await response.json();
    if (!response.ok) throw new Error(answer.error);
    if (answer.genomes) answer.genomes = this.pedigree.add(answer.genomes);
    return answer;
  }

  async summary(start = 0) {
    const summary = await this.#ask("summary", { start });
    this.run = summary.run;
    this.pedigree.minimises = summary.minimises;
    return summary;
  }

  kin = ({ key, view, depth }) => this.#ask("kin", { key, view, depth });
  story = (key) => this.#ask("story", { key });
  members = (generation) => this.#ask("members", { generation });
  detail = (key) => this.#ask("detail", { key });
  origins = (key) => this.#ask("origins", { key }).then((answer) => answer.origins);
  offers = () => true;
  figure = (kind, key) => this.#ask("figure", { kind, key });
}

class Snapshot {
  live = false;
  pedigree = new Pedigree();

  constructor(held) {
    this.held = held;
    this.pedigree.minimises = held.summary.minimises;
    this.pedigree.add(held.genomes);
  }

  #need(answer, what) {
    if (answer) return answer;
    throw new Error(
      `This report does not hold ${what}. For everything, run neat-k2 view on the run file.`,
    );
  }

  summary = async () => this.held.summary;

  async kin({ key }) {
    this.#need(this.pedigree.get(key), `a genome ${key}`);
    return { partial: this.held.partial };
  }

  async members(generation) {
    const { keys, ...rest } = this.held.members[generation];
    return { genomes: keys.map(this.pedigree.get), ...rest };
  }

  offers = (kind, key) => `${kind}/${key}` in this.held.answers;
  story = async (key) =>
    this.#need(this.held.answers[`story/${key}`], `the story of genome ${key}`);
  detail = async (key) =>
    this.#need(this.held.answers[`detail/${key}`], `the genes of genome ${key}`);
  origins = async (key) => this.held.answers[`origins/${key}`].origins;
  figure = async (kind, key) => this.held.answers[`${kind}/${key}`];
}

export async function openSource(run) {
  const packed = byId("snapshot");
  if (!packed) return new Server(run);
  const bytes = Uint8Array.from(atob(packed.textContent), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Snapshot(await new Response(stream).json());
}
