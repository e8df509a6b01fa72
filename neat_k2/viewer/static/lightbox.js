// A figure in the dialog, to pan and zoom.

import { ARROWS, Camera } from "explorer/camera.js";
import { openDialog } from "explorer/dialog.js";
import { html } from "explorer/dom.js";

export const ZOOM_FACTOR = 1.3;

const image = html("img", { draggable: false });
const surface = html("div", { class: "lightbox", tabindex: 0 }, image);
const camera = new Camera(surface, place, { largest: 30 });

// Resizing, unlike a transform, has the browser draw an SVG sharp at every scale.
function place() {
  const [left, top, width] = [camera.x, camera.y, camera.scale * image.naturalWidth];
  Object.assign(image.style, { left: `${left}px`, top: `${top}px`, width: `${width}px` });
}

const ACTIONS = {
  "−": () => camera.zoom(1 / ZOOM_FACTOR),
  "+": () => camera.zoom(ZOOM_FACTOR),
  Fit: () =>
    camera.frame({ left: 0, top: 0, right: image.naturalWidth, bottom: image.naturalHeight }),
};

surface.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey) return;
  if (event.key in ARROWS) camera.nudge(ARROWS[event.key]);
  ACTIONS[{ "-": "−", "=": "+", "+": "+", 0: "Fit" }[event.key]]?.();
});

export async function enlarge(title, src) {
  await Object.assign(image, { src, alt: title }).decode();
  const buttons = Object.entries(ACTIONS).map(([name, onclick]) =>
    html("button", { onclick }, name),
  );
  openDialog(title, html("div", { class: "group" }, buttons), surface);
  ACTIONS.Fit();
  surface.focus();
}
