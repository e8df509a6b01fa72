// Which part of a large drawing is on show, and how large.

import { watchGestures } from "explorer/gestures.js";
import { clamp } from "explorer/scale.js";

const SMALLEST = 0.005;
const PAN_PIXELS = 80;
export const ARROWS = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

export class Camera {
  x = 0;
  y = 0;
  scale = 1;

  /**
   * `moved` is called after every change, to apply x, y and scale. Below `narrowest` only the height
   * shrinks, so that a very tall drawing keeps a shape.
   */
  constructor(surface, moved, { narrowest = 0, largest = 3 } = {}) {
    Object.assign(this, { surface, moved, narrowest, largest });
    watchGestures(surface, this);
  }

  get size() {
    return this.surface.getBoundingClientRect();
  }

  get scaleX() {
    return this.#widthScale(this.scale);
  }

  #widthScale = (scale) => Math.max(scale, this.narrowest);

  set(x, y, scale = this.scale) {
    Object.assign(this, { x, y, scale });
    this.moved();
  }

  pan(dx, dy) {
    this.set(this.x + dx, this.y + dy);
  }

  /** Pan towards one of the ARROWS. */
  nudge([across, down]) {
    this.pan(-across * PAN_PIXELS, -down * PAN_PIXELS);
  }

  zoom(factor, about = { x: this.size.width / 2, y: this.size.height / 2 }) {
    const scale = clamp(this.scale * factor, SMALLEST, this.largest);
    const x = about.x - ((about.x - this.x) * this.#widthScale(scale)) / this.scaleX;
    this.set(x, about.y - ((about.y - this.y) * scale) / this.scale, scale);
  }

  /** Show a box, as large as fits between `least` and `most`; what overflows is far from `keep`. */
  frame(box, { keep = { x: 0, y: 0 }, least = SMALLEST, most = this.largest } = {}) {
    const { width, height } = this.size;
    const fitting = Math.min(width / (box.right - box.left), height / (box.bottom - box.top));
    const scale = clamp(fitting, least, most);
    const offset = (room, low, high, point, scale) => {
      if ((high - low) * scale <= room) return (room - (low + high) * scale) / 2;
      return clamp(room / 2 - point * scale, room - high * scale, -low * scale);
    };
    const x = offset(width, box.left, box.right, keep.x, this.#widthScale(scale));
    this.set(x, offset(height, box.top, box.bottom, keep.y, scale), scale);
  }

  /** Pan no further than needed to bring a point inside a margin. */
  reveal(point, margin) {
    const { width, height } = this.size;
    const shift = (at, room) => Math.max(margin - at, Math.min(0, room - margin - at));
    const [x, y] = [this.x + point.x * this.scaleX, this.y + point.y * this.scale];
    this.pan(shift(x, width), shift(y, height));
  }
}
