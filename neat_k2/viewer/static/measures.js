// Which charts a run has.
//
// A chart has a `title`, words `about` it, its `generations`, and `lines`: for each name, a value for
// each generation. The chart of species has `bands` in place of lines.

const ABOUT = {
  estimated_fitness: "What the champion so far can be expected to score on a fresh evaluation.",
  assured_fitness: "The champion's estimate, less a margin for luck.",
  diversity: "The sum of the networks' distances from their center, in weight space.",
  normalized_diversity: "A network's mean distance from the center, in weight space.",
  inertia: "The sum of the networks' squared distances from their center.",
  leap: "How far the center moved since the generation before.",
  heading: "1 if the center keeps its direction, and −1 if it turns back.",
  volatility: "The sum of a genome's mutation steps, on average.",
  behavior_diversity: "How far a network's outputs are from the mean outputs.",
  saturated_share: "How often a small change to the inputs moves no output.",
  dead_share: "Networks with no path from an input to an output.",
  tied_share: "Genomes that have exactly the commonest fitness.",
};
const TRIED_ON_INPUTS = ["behavior_diversity", "constant_share", "saturated_share"];
const INPUTS = {
  given: "the inputs given",
  seen: "inputs that the run saw",
  probes: "made-up inputs",
};

export const SCORE = "score:";

/** The charts of a summary's series, by name. */
export function chartsOf({ series, labels, fixed_volatility: fixed, inputs_source: inputs }) {
  const generations = series.generation;
  const noisy = series.noise_share.some((luck) => luck > 0);
  const charts = {
    fitness: {
      title: "Fitness",
      about: `Each generation's best and median${noisy ? ", and the champion's estimate" : ""}.`,
      generations,
      lines: {
        best: series.best_fitness,
        median: series.median_fitness,
        ...(noisy && { champion: series.estimated_fitness }),
      },
    },
    species: {
      title: "Species",
      about: "Each band is a species, as high as its part of the population.",
      generations,
      bands: series.species_sizes,
      fraction: true,
    },
  };
  for (const [name, title] of Object.entries(labels)) {
    if (!series[name].some(Number.isFinite)) continue;
    const tried = TRIED_ON_INPUTS.includes(name) ? ` Tried on ${INPUTS[inputs]}.` : "";
    charts[name] = {
      title,
      about: (ABOUT[name] ?? `${title}.`) + tried,
      generations,
      lines: { "": series[name] },
      fraction: name.endsWith("_share"),
      fromZero: !name.endsWith("_fitness") && name !== "heading",
    };
  }
  if (fixed && charts.volatility) {
    charts.volatility.title += ", fixed";
    charts.volatility.about += " The config fixes them, so this only follows the networks' size.";
  }
  return charts;
}

/** The charts of the server's `score_series`, by name. */
export function chartsOfScores(scores) {
  const about = "Among the genomes that were given this score in each generation.";
  const chart = ([name, { generations, ...lines }]) => [
    SCORE + name,
    { title: `Score: ${name}`, about, generations, lines },
  ];
  return Object.fromEntries(scores.map(chart));
}
