// Drags, wheels and pinches, and whether a click is under way.

const DRAG_PIXELS = 4;

/** Where on an element a pointer is. */
export function pointOn(element, event) {
  const { left, top } = element.getBoundingClientRect();
  return { x: event.clientX - left, y: event.clientY - top };
}

/** Call `target.pan(dx, dy)` and `target.zoom(factor, point)` as the user handles a surface. */
export function watchGestures(surface, target) {
  const pointers = new Map();
  const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
  let travel = 0;

  const wheel = (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === event.DOM_DELTA_PIXEL ? 1 : 30);
    target.zoom(Math.exp(-pixels / (event.ctrlKey ? 100 : 500)), pointOn(surface, event));
  };
  surface.addEventListener("wheel", wheel, { passive: false });
  surface.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    pointers.set(event.pointerId, pointOn(surface, event));
    travel = 0;
  });
  addEventListener("pointermove", (event) => {
    const before = pointers.get(event.pointerId);
    if (!before) return;
    const now = pointOn(surface, event);
    const other = [...pointers.values()].find((point) => point !== before);
    pointers.set(event.pointerId, now);
    travel += distance(now, before);
    if (other) target.zoom(distance(now, other) / (distance(before, other) || 1), other);
    else target.pan(now.x - before.x, now.y - before.y);
  });
  for (const name of ["pointerup", "pointercancel"]) {
    addEventListener(name, (event) => pointers.delete(event.pointerId));
  }
  // The click that ends a drag selects nothing.
  const swallow = (event) => travel > DRAG_PIXELS && event.stopImmediatePropagation();
  surface.addEventListener("click", swallow, true);
}

let pressed = null;

/** Resolves once no click is under way. A browser drops a click whose element is redrawn in it. */
export const clickFinished = () => pressed?.promise;

function press(event) {
  if (event.button !== 0 || !event.target.closest("main") || event.target.matches("input, select"))
    return;
  pressed ??= Promise.withResolvers();
}

function release(event) {
  if (!pressed || (event.type === "pointermove" && event.buttons)) return;
  setTimeout(pressed.resolve); // after the click, which follows the release
  pressed = null;
}

addEventListener("pointerdown", press, true);
for (const name of ["pointerup", "pointercancel", "pointermove"]) addEventListener(name, release);
