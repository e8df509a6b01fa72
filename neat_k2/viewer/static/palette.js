// The colours of species and of fitness, which the page is given so that it matches the figures.
// The colours that differ between the light and dark themes are variables in base.css.

import { byId, entry, swatch } from "explorer/dom.js";
import { apart } from "explorer/format.js";

const palette = JSON.parse(byId("palette").textContent);

export const speciesColour = (id) =>
  id === null ? "var(--faint)" : palette.species.at((id - 1) % palette.species.length);

export const signColour = (value) => (value < 0 ? "var(--negative)" : "var(--positive)");

/**
 * Colours and labels for a set of values, brightest for the best; `sign` is -1 if less is better.
 * Colour follows rank, since one bad mutant would otherwise leave all the rest the same shade.
 */
export function rankScale(values, sign = 1) {
  const ranked = [...new Set(values.filter(Number.isFinite))].sort((a, b) => sign * (a - b));
  const top = ranked.length - 1;
  const shade = (rank) =>
    palette.fitness[Math.round((top ? rank / top : 1) * (palette.fitness.length - 1))];
  const shades = new Map(ranked.map((value, rank) => [value, shade(rank)]));
  const label = apart(ranked);
  const ramp = `linear-gradient(to right, ${palette.fitness.map(([fill]) => fill)})`;
  return {
    /** A fill, and an ink that can be read on it. */
    colours: (value) => shades.get(value) ?? ["var(--faint)", "var(--ink)"],
    label,
    legend: (name) => {
      const [worst, best] = [ranked[0], ranked[top]].map(apart([ranked[0], ranked[top]]));
      return top >= 0 && entry(`${name}: ${worst}`, swatch(ramp, "ramp"), best);
    },
  };
}
