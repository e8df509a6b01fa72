// The genomes met so far, without their genes.

/** The columns of `rows` in answers.py. Fitness is the estimate from all of its evaluations. */
const COLUMNS = "key birth last species fitness error parents shares nodes weights".split(" ");

export class Pedigree {
  #genomes = new Map();
  #children = new Map();

  constructor(minimises) {
    this.sign = minimises ? -1 : 1;
  }

  add(rows) {
    return rows.map((row) => {
      const genome = Object.fromEntries(COLUMNS.map((name, at) => [name, row[at]]));
      // A merit is a fitness where more is always better.
      genome.merit = Number.isFinite(genome.fitness)
        ? this.sign * genome.fitness
        : -Number.MAX_VALUE;
      for (const parent of this.#genomes.has(genome.key) ? [] : genome.parents) {
        if (!this.#children.has(parent)) this.#children.set(parent, []);
        this.#children.get(parent).push(genome.key);
      }
      this.#genomes.set(genome.key, genome);
      return genome;
    });
  }

  get = (key) => this.#genomes.get(key);
  children = (key) => this.#children.get(key) ?? [];
}
