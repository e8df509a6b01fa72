// Everything that the page shows is kept in its address, so Back, Forward, reloading and links work.

import { byId } from "explorer/dom.js";
import { clamp } from "explorer/scale.js";

const buttons = (selector, name) =>
  [...document.querySelectorAll(selector)].map((button) => button.dataset[name]);

export const VIEWS = buttons("[data-view]", "view");
const TABS = buttons("[data-tab]", "tab");

/** The parts of a route that name things in one run. While they are null, the page follows. */
export const FOLLOWING = {
  run: null, // else the latest
  key: null, // the genome that the view is about; else the champion
  pick: null, // the selected genome; else that one
  gen: null, // else the latest
};
const DEFAULTS = { ...FOLLOWING, view: "both", depth: 5, tab: "network", chart: "fitness" };

export const limitDepth = (depth) => clamp(depth, 1, Number(byId("depth").max));

export function readRoute() {
  const given = new URLSearchParams(location.hash.slice(1));
  const integer = (name) => (/^-?\d+$/.test(given.get(name)) ? Number(given.get(name)) : null);
  const choice = (name, known) =>
    known.includes(given.get(name)) ? given.get(name) : DEFAULTS[name];
  return {
    ...Object.fromEntries(Object.keys(FOLLOWING).map((name) => [name, integer(name)])),
    view: choice("view", VIEWS),
    depth: limitDepth(integer("depth") ?? DEFAULTS.depth),
    tab: choice("tab", TABS),
    chart: given.get("chart") ?? DEFAULTS.chart,
  };
}

// A page cannot read the browser's history, so each entry notes its own place, and whether another
// has been seen after it. Those notes outlast a reload.
let place = history.state?.place ?? 0;

/** Take note of a move by Back, Forward or an address typed by hand, which has no note yet. */
export function noteArrival() {
  const state = history.state ?? { place: place + 1 };
  history.replaceState({ ...state, followed: state.followed || state.place < place }, "");
  place = state.place;
}

/** Write a route to the address, as a new entry unless `replace`, and enable Back and Forward. */
export function writeRoute(route, replace) {
  const given = Object.entries(route).filter(([name, value]) => value !== DEFAULTS[name]);
  const address = `#${new URLSearchParams(given)}`;
  const moves = address !== (location.hash || "#");
  if (moves && !replace) {
    history.replaceState({ place, followed: true }, "");
    history.pushState({ place: ++place }, "", address);
  } else if (moves || !history.state) {
    history.replaceState({ ...history.state, place }, "", address);
  }
  byId("back").disabled = place === 0;
  byId("forward").disabled = !history.state?.followed;
}
