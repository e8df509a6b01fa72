// Pan and zoom by drag, wheel, pinch or call.

const [SMALLEST, LARGEST] = [0.005, 3];
// Past this only the height shrinks, so that a very tall tree keeps a shape.
export const OVERVIEW_SCALE = 0.4;
const widthScale = (scale) => Math.max(scale, OVERVIEW_SCALE);
const DRAG_PIXELS = 4;

export class Camera {
  x = 0;
  y = 0;
  scale = 1;
  #pointers = new Map();
  #travel = 0;

  /** `moved` is called after every change, to apply x, y and scale. */
  constructor(surface, moved) {
    this.surface = surface;
    this.moved = moved;
    surface.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    surface.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      this.#pointers.set(event.pointerId, this.#point(event));
      this.#travel = 0;
    });
    addEventListener("pointermove", (event) => this.#drag(event));
    for (const name of ["pointerup", "pointercancel"]) {
      addEventListener(name, (event) => this.#pointers.delete(event.pointerId));
    }
    // The click that ends a drag selects nothing.
    const swallow = (event) => this.#travel > DRAG_PIXELS && event.stopPropagation();
    surface.addEventListener("click", swallow, true);
  }

  get size() {
    return this.surface.getBoundingClientRect();
  }

  get scaleX() {
    return widthScale(this.scale);
  }

  set(x, y, scale = this.scale) {
    Object.assign(this, { x, y, scale });
    this.moved();
  }

  zoom(factor, about = { x: this.size.width / 2, y: this.size.height / 2 }) {
    const scale = Math.min(LARGEST, Math.max(SMALLEST, this.scale * factor));
    const x = about.x - ((about.x - this.x) * widthScale(scale)) / this.scaleX;
    this.set(x, about.y - ((about.y - this.y) * scale) / this.scale, scale);
  }

  /** Show a box, as large as fits but no smaller than `least`; what overflows is far from `keep`. */
  frame(box, keep, least = SMALLEST) {
    const { width, height } = this.size;
    const fitting = Math.min(width / (box.right - box.left), height / (box.bottom - box.top));
    const scale = Math.min(1.2, Math.max(least, fitting));
    const offset = (room, low, high, point, scale) => {
      if ((high - low) * scale <= room) return (room - (low + high) * scale) / 2;
      return Math.min(-low * scale, Math.max(room - high * scale, room / 2 - point * scale));
    };
    const x = offset(width, box.left, box.right, keep.x, widthScale(scale));
    this.set(x, offset(height, box.top, box.bottom, keep.y, scale), scale);
  }

  /** Pan no further than needed to bring a point inside a margin. */
  reveal(point, margin) {
    const { width, height } = this.size;
    const shift = (at, room) => Math.max(margin - at, Math.min(0, room - margin - at));
    const [x, y] = [this.x + point.x * this.scaleX, this.y + point.y * this.scale];
    this.set(this.x + shift(x, width), this.y + shift(y, height));
  }

  #point(event) {
    const { left, top } = this.size;
    return { x: event.clientX - left, y: event.clientY - top };
  }

  #wheel(event) {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === event.DOM_DELTA_PIXEL ? 1 : 30);
    this.zoom(Math.exp(-pixels / (event.ctrlKey ? 100 : 500)), this.#point(event));
  }

  #drag(event) {
    const before = this.#pointers.get(event.pointerId);
    if (!before) return;
    const now = this.#point(event);
    const other = [...this.#pointers.values()].find((point) => point !== before);
    const apart = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
    this.#pointers.set(event.pointerId, now);
    this.#travel += apart(now, before);
    if (other) this.zoom(apart(now, other) / (apart(before, other) || 1), other);
    else this.set(this.x + now.x - before.x, this.y + now.y - before.y);
  }
}
