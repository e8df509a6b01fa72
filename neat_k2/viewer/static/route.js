// What the tree shows is kept in the address, so Back, Forward, reloading and links all work.

import { byId } from "explorer/dom.js";

export const VIEWS = ["ancestors", "both", "descendants", "story"];
const DEFAULT_DEPTH = 5;

export function readRoute() {
  const given = new URLSearchParams(location.hash.slice(1));
  const integer = (name) => (/^-?\d+$/.test(given.get(name)) ? Number(given.get(name)) : null);
  return {
    run: integer("run"),
    key: integer("key"),
    view: VIEWS.includes(given.get("view")) ? given.get("view") : "both",
    depth: limitDepth(integer("depth") ?? DEFAULT_DEPTH),
  };
}

export const limitDepth = (depth) => Math.max(1, Math.min(Number(byId("depth").max), depth));

const step = () => history.state?.step ?? 0;
let furthest = step();

/** Write a route to the address, as a new step unless `replace`, and enable Back and Forward. */
export function writeRoute(route, replace) {
  const address = `#${new URLSearchParams(route)}`;
  if (replace || address === location.hash) {
    history.replaceState({ step: step() }, "", address);
  } else {
    furthest = step() + 1;
    history.pushState({ step: furthest }, "", address);
  }
  byId("back").disabled = step() === 0;
  byId("forward").disabled = step() >= furthest;
}
