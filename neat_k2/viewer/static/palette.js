// The colours of neat_k2.draw.style, which the page is given so that it matches the figures.

import { byId } from "explorer/dom.js";
import { digitsFor, number } from "explorer/format.js";

export const palette = JSON.parse(byId("palette").textContent);

for (const [name, colour] of Object.entries(palette)) {
  if (typeof colour === "string") document.documentElement.style.setProperty(`--${name}`, colour);
}

export const speciesColour = (id) =>
  id === null ? palette.faint : palette.species.at((id - 1) % palette.species.length);

/**
 * Colours and labels for a set of fitnesses. Colour follows rank, since one bad mutant would
 * otherwise leave all the rest the same shade.
 */
export function fitnessScale(fitnesses) {
  const ascending = [...new Set(fitnesses.filter(Number.isFinite))].sort((a, b) => a - b);
  const top = ascending.length - 1;
  const shade = (rank) =>
    palette.fitness[Math.round((top ? rank / top : 1) * (palette.fitness.length - 1))];
  const shades = new Map(ascending.map((fitness, rank) => [fitness, shade(rank)]));
  const digits = digitsFor(ascending);
  return {
    /** A fill, and an ink that can be read on it. */
    colours: (fitness) => shades.get(fitness) ?? [palette.faint, palette.ink],
    label: (fitness) => number(fitness, digits),
    ends: top < 0 ? null : [ascending[0], ascending[top]],
  };
}

export const fitnessGradient = `linear-gradient(to right, ${palette.fitness.map(([fill]) => fill)})`;

export const signColour = (weight) => (weight < 0 ? palette.negative : palette.positive);
