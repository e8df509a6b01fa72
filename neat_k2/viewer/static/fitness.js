// How a genome's fitness is shown, alone and beside another's.

import { html } from "explorer/dom.js";
import { exact, number, signed, withError } from "explorer/format.js";
import { speciesColour } from "explorer/palette.js";
import { figure } from "explorer/table.js";

function uncertain(value, error, write) {
  const full = error > 0 ? `${exact(value)} ± ${exact(error)}` : exact(value);
  return figure(value, withError(value, error, write), full);
}

/** A genome's estimated fitness, with its standard error if the task is noisy. */
export const estimate = (
  { fitness, error },
  write = (value, digits = 7) => number(value, digits),
) => uncertain(fitness, error, write);

/** How much higher one genome's estimate is than another's, and whether luck could explain that. */
export function gain(from, to) {
  if (![from.fitness, to.fitness].every(Number.isFinite)) return null;
  const [change, error] = [to.fitness - from.fitness, Math.hypot(from.error, to.error)];
  if (change === 0) return "the same fitness";
  const doubt = Math.abs(change) < 2 * error && ", which may be luck";
  return ["fitness ", uncertain(change, error, signed), doubt];
}

/** A small button for a genome, coloured by a rankScale. */
export function chip({ key, fitness, species }, scale, attributes = {}, tag = "button") {
  const [background, color] = scale.colours(fitness);
  const style = { background, color, borderColor: speciesColour(species) };
  const look = { class: "chip", "data-key": key, title: `Fitness ${exact(fitness)}`, style };
  return html(tag, { ...look, ...attributes }, html("b", {}, `${key}`), scale.label(fitness));
}

/** Mark the element whose data-key is this genome's; with `asTabStop`, keys also start from it. */
export function markKey(container, key, asTabStop = false) {
  const all = [...container.querySelectorAll("[data-key]")];
  const own = all.find((element) => element.dataset.key === String(key));
  for (const element of all) {
    element.setAttribute("aria-current", element === own);
    if (asTabStop && own) element.closest("button").tabIndex = element === own ? 0 : -1;
  }
}
