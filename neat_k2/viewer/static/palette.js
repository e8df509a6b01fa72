// The colours of neat_k2.draw.style, which the page is given so that it matches the figures.

import { byId } from "explorer/dom.js";
import { along } from "explorer/format.js";

export const palette = JSON.parse(byId("palette").textContent);

for (const [name, colour] of Object.entries(palette)) {
  if (typeof colour === "string") document.documentElement.style.setProperty(`--${name}`, colour);
}

export const speciesColour = (id) =>
  id === null ? palette.faint : palette.species.at((id - 1) % palette.species.length);

const shade = (ramp, fraction) => ramp[Math.round(fraction * (ramp.length - 1))];

/** A fill for a fitness within a range, and an ink that can be read on it. */
export function fitnessColours(fitness, range) {
  if (!Number.isFinite(fitness)) return [palette.faint, palette.ink];
  return shade(palette.fitness, range[0] === range[1] ? 1 : along(fitness, range));
}

export const fitnessGradient = `linear-gradient(to right, ${palette.fitness.map(([fill]) => fill)})`;

export const signColour = (weight) => (weight < 0 ? palette.negative : palette.positive);
