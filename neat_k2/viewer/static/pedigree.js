// The genomes met so far, without their genes.

/** One of the `rows` of answers.py. Its fitness is the estimate from all of its evaluations. */
class Genome {
  constructor([key, birth, last, species, fitness, error, nodes, weights, descent], pedigree) {
    const sibling = typeof descent === "number" && pedigree.get(descent);
    const [parents, shares] = sibling ? [sibling.parents, sibling.shares] : descent;
    Object.assign(this, {
      key,
      birth,
      last,
      species,
      fitness,
      error,
      nodes,
      weights,
      parents,
      shares,
    });
    // A merit is a fitness where more is always better.
    this.merit = Number.isFinite(fitness) ? pedigree.sign * fitness : -Number.MAX_VALUE;
  }

  /** What can change while the run goes on, which is all that a Part has to compare. */
  toJSON() {
    return [this.key, this.last, this.species, this.fitness, this.error];
  }
}

export class Pedigree {
  #genomes = new Map();
  #children = new Map();

  constructor(minimises) {
    this.sign = minimises ? -1 : 1;
  }

  add(rows) {
    return rows.map((row) => {
      const genome = new Genome(row, this);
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
