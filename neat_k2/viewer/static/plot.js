// A pair of axes that fills its element, and on request pans and zooms.
//
// The element outlives every redrawing and takes all of the pointer's events, so that new data
// neither swallows a click nor moves what is pointed at.

import { html, put, svg } from "explorer/dom.js";
import { exact } from "explorer/format.js";
import { pointOn, watchGestures } from "explorer/gestures.js";
import { clamp, linear } from "explorer/scale.js";

const LETTER_WIDTH = 6.2;
const [TICK_WIDTH, TICK_HEIGHT] = [70, 36];
const DEEPEST_ZOOM = 1e4;
let plots = 0;

export class Plot {
  #marks = svg("svg");
  #overlay = svg("svg", { class: "overlay" });
  #clip = `plot-${plots++}`;
  /** The ranges that the user has zoomed to, or null for all of the data. */
  #window = null;
  /** Where the pointer is over the plot, or null. */
  pointer = null;

  /** `pick(point, event)` is called at a click, and `annotate(x, y)` gives the overlay's marks. */
  constructor({ pick, annotate, zooms = false }) {
    this.annotate = annotate;
    this.element = html("div", { class: "plot", role: "img" }, this.#marks, this.#overlay);
    const point = (event) => {
      this.pointer = event.type === "pointerleave" ? null : pointOn(this.element, event);
      this.overlay();
    };
    if (zooms) watchGestures(this.element, this);
    this.element.classList.toggle("zooms", zooms);
    this.element.addEventListener("click", (event) => pick(pointOn(this.element, event), event));
    for (const name of ["pointermove", "pointerleave"]) this.element.addEventListener(name, point);
    new ResizeObserver(() => this.redraw()).observe(this.element);
  }

  /**
   * `x` is the range across. `y(xRange, pixels)` makes the scale upwards, unless `y` is a range too:
   * then this is a map, with equal units on both axes. `marks(x, y)` draws with the two scales.
   */
  draw(content) {
    this.content = content;
    this.element.setAttribute("aria-label", content.title);
    this.redraw();
  }

  redraw() {
    const { clientWidth: width, clientHeight: height } = this.element;
    if (!this.content || !width || !height) return;
    const { xLabel, yLabel, marks, writeTick = exact } = this.content;
    const box = { left: 36, right: width - 8, top: 6, bottom: height - (xLabel ? 34 : 16) };
    const rows = Math.max(2, Math.round((box.bottom - box.top) / TICK_HEIGHT));
    if (!this.#isMap) {
      const labels = this.#scales(box)[1].ticks(rows).map(writeTick);
      box.left = 8 + LETTER_WIDTH * Math.max(2, ...labels.map((label) => label.length));
    }
    if (yLabel) box.left += 18;
    const [x, y] = ([this.x, this.y] = this.#scales(box));
    const [across, down] = [box.right - box.left, box.bottom - box.top];
    const area = { x: box.left, y: box.top, width: Math.max(0, across), height: Math.max(0, down) };
    const row = (value) => [
      svg("path", { class: "grid", d: `M${box.left} ${y(value)}H${box.right}` }),
      svg("text", { class: "tick y", x: box.left - 5, y: y(value) + 3.5 }, writeTick(value)),
    ];
    const column = (value) => [
      svg("path", { class: "axis", d: `M${x(value)} ${box.bottom}v3` }),
      svg("text", { class: "tick x", x: x(value), y: box.bottom + 13 }, exact(value)),
    ];
    const upright = `translate(12 ${box.top + down / 2}) rotate(-90)`;
    put(
      this.#marks,
      svg("clipPath", { id: this.#clip }, svg("rect", area)),
      y.ticks(rows).map(row),
      svg("g", { "clip-path": `url(#${this.#clip})` }, marks(x, y, box)),
      svg("path", { class: "axis", d: `M${box.left} ${box.bottom}H${box.right}` }),
      x.ticks(Math.max(2, Math.round(across / TICK_WIDTH))).map(column),
      xLabel && svg("text", { class: "label", x: box.left + across / 2, y: height - 4 }, xLabel),
      yLabel && svg("text", { class: "label", transform: upright }, yLabel),
    );
    this.box = box;
    this.overlay();
  }

  /** Draw again what follows the pointer or the selection. */
  overlay() {
    if (this.box) put(this.#overlay, this.annotate(this.x, this.y));
  }

  /** Whether a point lies within the axes. */
  holds({ x, y }) {
    const { left, right, top, bottom } = this.box;
    return x >= left && x <= right && y >= top && y <= bottom;
  }

  fit() {
    this.#window = null;
    this.redraw();
  }

  pan(dx, dy) {
    if (!this.#window) return;
    const moved = (scale, by) => scale.range.map((end) => scale.invert(scale(end) - by));
    this.#look(moved(this.x, dx), this.#isMap && moved(this.y, dy));
  }

  zoom(factor, about = { x: this.element.clientWidth / 2, y: this.element.clientHeight / 2 }) {
    const span = ([low, high]) => high - low;
    const whole = this.#isMap ? this.#wholeMap(this.box)[0] : this.content.x;
    const narrowest = this.#isMap ? span(whole) / DEEPEST_ZOOM : 2;
    const by = Math.min(factor, span(this.x.range) / narrowest);
    if (span(this.x.range) / by >= span(whole)) return this.fit();
    const closer = (scale, at) =>
      scale.range.map((end) => scale.invert(at + (scale(end) - at) / by));
    this.#look(closer(this.x, about.x), this.#isMap && closer(this.y, about.y));
  }

  get #isMap() {
    return Array.isArray(this.content.y);
  }

  #look([low, high], y) {
    const [first, last] = this.content.x;
    const start = this.#isMap ? low : clamp(low, first, last - (high - low));
    this.#window = [[start, start + high - low], y];
    this.redraw();
  }

  #wholeMap({ left, right, top, bottom }) {
    const sides = [
      [this.content.x, right - left],
      [this.content.y, bottom - top],
    ];
    const unit = Math.max(...sides.map(([[low, high], pixels]) => (high - low) / pixels));
    return sides.map(([[low, high], pixels]) =>
      [-1, 1].map((side) => (low + high + side * unit * pixels) / 2),
    );
  }

  #scales(box) {
    const [across, upwards] = [
      [box.left, box.right],
      [box.bottom, box.top],
    ];
    if (this.#isMap) {
      const [x, y] = this.#window ?? this.#wholeMap(box);
      return [linear(x, across), linear(y, upwards)];
    }
    const x = this.#window?.[0] ?? this.content.x;
    return [linear(x, across, { integers: true }), this.content.y(x, upwards)];
  }
}

/** The one of `items` that `place` puts nearest to a point, if any is within `reach` pixels. */
export function nearest(items, place, point, reach = Infinity) {
  let found;
  for (const item of items) {
    const { x, y = point.y } = place(item);
    const distance = Math.hypot(x - point.x, y - point.y);
    if (distance <= reach) [found, reach] = [item, distance];
  }
  return found;
}
