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

// Browsers refuse to change the address more than about ten times a second for long, and dragging a
// slider would. So after a burst of changes, the address waits for a pause.
const [BURST, BURST_MS, PAUSE_MS] = [40, 10_000, 300];
let written = [];
let waiting = null;

function rewrite(address) {
  clearTimeout(waiting?.timer);
  waiting = null;
  written.push(performance.now());
  history.replaceState({ ...history.state, place }, "", address);
}

/** Take note of a move by Back, Forward or an address typed by hand, which has no note yet. */
export function noteArrival() {
  clearTimeout(waiting?.timer);
  waiting = null;
  const state = history.state ?? { place: place + 1 };
  history.replaceState({ ...state, followed: state.followed || state.place < place }, "");
  place = state.place;
}

/** Write a route to the address, as a new entry unless `replace`, and enable Back and Forward. */
export function writeRoute(route, replace) {
  const given = Object.entries(route).filter(([name, value]) => value !== DEFAULTS[name]);
  const address = `#${new URLSearchParams(given)}`;
  const moves = address !== (waiting?.address ?? (location.hash || "#"));
  written = written.filter((time) => time > performance.now() - BURST_MS);
  if (moves && !replace) {
    if (waiting) rewrite(waiting.address);
    history.replaceState({ place, followed: true }, "");
    history.pushState({ place: ++place }, "", address);
  } else if (moves && written.length >= BURST) {
    clearTimeout(waiting?.timer);
    waiting = { address, timer: setTimeout(rewrite, PAUSE_MS, address) };
  } else if (moves || !history.state) {
    rewrite(address);
  }
  byId("back").disabled = place === 0;
  byId("forward").disabled = !history.state?.followed;
}
