// Draw a chart of relatives, and move the selection through it.

import { Camera, OVERVIEW_SCALE } from "explorer/camera.js";
import { byId, html, put, svg } from "explorer/dom.js";
import { counted, extent, number, percent, whole } from "explorer/format.js";
import { NOTABLE_SHARE } from "explorer/kin.js";
import { CARD, COLUMN, ROW, layOut } from "explorer/layout.js";
import { fitnessGradient, fitnessScale, palette, speciesColour } from "explorer/palette.js";

const GUTTER = 64;
const LEGIBLE_SCALE = 0.72;
const LABEL_SPACING = 16;
const REMARK_WIDTH = 330;
const PORTRAIT = { width: 190, height: ROW - 6 };
const PAN_STEP = 80;
const FAR = 1e5;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const box = (name, width, height, more = {}) =>
  svg("rect", { class: name, x: -width / 2, y: -height / 2, width, height, rx: 6, ...more });

function curve(from, to) {
  const [top, bottom] = [from.y + CARD.height / 2, to.y - CARD.height / 2];
  const middle = (top + bottom) / 2;
  return `M${from.x} ${top}C${from.x} ${middle} ${to.x} ${middle} ${to.x} ${bottom}`;
}

export class Tree {
  /** `on` holds the callbacks select(key), centre(key), expand(generation). */
  constructor(surface, on) {
    Object.assign(this, {
      surface,
      on,
      world: svg("g"),
      births: svg("g"),
      shares: svg("g"),
      portraits: svg("g"),
    });
    put(
      surface,
      this.world,
      svg("rect", { class: "gutter", width: GUTTER, height: FAR }),
      this.births,
    );
    this.camera = new Camera(surface, () => this.#applyCamera());
    surface.addEventListener("keydown", (event) => this.#press(event));
  }

  /** With `holdStill`, the focus stays where it is on the screen. */
  draw(chart, holdStill) {
    const before = this.cards?.get(chart.focus.key);
    Object.assign(this, { chart }, layOut(chart));
    if (holdStill)
      this.camera.y += (before.y - this.cards.get(chart.focus.key).y) * this.camera.scale;
    const scale = fitnessScale([...chart.genomes.values()].map((genome) => genome.fitness));
    this.links = chart.links.map((link) => this.#link(link));
    const band = ({ y }) =>
      svg("rect", { class: "band", x: -FAR, y: y - ROW / 2, width: 2 * FAR, height: ROW });
    put(
      this.world,
      this.rows.filter((_, index) => index % 2).map(band),
      svg(
        "g",
        {},
        this.links.filter((link) => !link.main).map((link) => link.path),
      ),
      svg(
        "g",
        {},
        this.links.filter((link) => link.main).map((link) => link.path),
      ),
      svg(
        "g",
        {},
        [...this.cards.values()].map((card) => this.#card(card, scale)),
      ),
      svg(
        "g",
        {},
        this.rows.map((row) => this.#more(row)),
      ),
      svg(
        "g",
        {},
        this.links.map((link) => this.#remark(link)),
      ),
      this.shares,
      put(this.portraits),
    );
    put(
      this.births,
      this.rows.map((row) => svg("text", { class: "birth", x: 10 }, `gen ${row.birth}`)),
    );
    drawLegend(
      scale,
      this.links.some((link) => link.minor),
    );
    this.#applyCamera();
  }

  /** Fit the tree into view: all of it, or else as much around the focus as stays legible. */
  frame(all = false) {
    const [left, right] = extent([...this.cards.values()].map((card) => card.x));
    const [before, after] = this.chart.annotated ? [PORTRAIT.width, REMARK_WIDTH] : [0, 0];
    const bounds = {
      left: left - before - COLUMN / 2 - GUTTER / LEGIBLE_SCALE,
      right: right + COLUMN * (this.chart.hidden.size ? 1.6 : 0.6) + after,
      top: -ROW * 0.6,
      bottom: this.rows.at(-1).y + ROW * 0.6,
    };
    this.camera.frame(
      bounds,
      this.cards.get(this.chart.focus.key),
      all ? undefined : LEGIBLE_SCALE,
    );
  }

  /** Put a small picture to the left of a genome. */
  portray(key, picture) {
    const { x, y } = this.cards.get(key);
    const frame = {
      x: x - COLUMN / 2 - 10 - PORTRAIT.width,
      y: y - PORTRAIT.height / 2,
      ...PORTRAIT,
    };
    this.portraits.append(svg("svg", frame, picture));
  }

  select(key) {
    this.selected?.element.setAttribute("aria-selected", false);
    this.selected = this.cards.get(key);
    this.selected?.element.setAttribute("aria-selected", true);
    this.surface.setAttribute("aria-activedescendant", this.selected?.element.id ?? "");
    this.#light(this.selected);
  }

  /** Darken a genome's links, and write each parent's share under that parent. */
  #light(card) {
    const key = card?.genome.key;
    for (const { path, parent, child } of this.links) {
      path.classList.toggle("incoming", child === key);
      path.classList.toggle("outgoing", parent === key);
    }
    const label = ({ parent, share }) => {
      const { x, y } = this.cards.get(parent);
      return svg(
        "text",
        { class: "share", x: x + 20, y: y + CARD.height / 2 + 12 },
        percent(share),
      );
    };
    put(
      this.shares,
      this.links.filter((link) => link.child === key && !link.folded && link.share < 1).map(label),
    );
  }

  #link(link) {
    const main = this.chart.line.get(link.child) === link.parent;
    const [from, to] = [this.cards.get(link.parent), this.cards.get(link.child)];
    const kinds = {
      descent: true,
      main,
      minor: link.minor && !main,
      folded: link.folded,
      long: to.y - from.y > 2 * ROW,
    };
    const path = svg("path", {
      class: Object.keys(kinds)
        .filter((kind) => kinds[kind])
        .join(" "),
      d: curve(from, to),
      "stroke-width": main ? 4 : 0.9 + 2 * link.share,
    });
    return { ...link, main, path };
  }

  #card(card, scale) {
    const { key, birth, fitness, species, parents } = card.genome;
    const [fill, ink] = scale.colours(fitness);
    const about = `Genome ${key}, last fitness ${number(fitness, 9)}, born in generation ${birth}, species ${species ?? "none"}, ${counted(parents.length, "parent")}`;
    card.element = svg(
      "g",
      {
        id: `genome-${key}`,
        class: key === this.chart.focus.key ? "card focus" : "card",
        role: "option",
        transform: `translate(${card.x} ${card.y})`,
        onclick: () => this.on.select(key),
        ondblclick: () => this.on.centre(key),
        onpointerenter: () => this.#light(card),
        onpointerleave: () => this.#light(this.selected),
      },
      svg("title", {}, about),
      box("ring", CARD.width + 7, CARD.height + 7, { rx: 9 }),
      box(null, CARD.width, CARD.height, { fill }),
      svg("circle", {
        cx: -CARD.width / 2 + 1,
        r: 5.5,
        fill: speciesColour(species),
        stroke: "#fff",
        "stroke-width": 1.5,
      }),
      svg("text", { class: "name", x: 2, y: -2, fill: ink }, `${key}`),
      svg("text", { x: 2, y: 12, fill: ink }, scale.label(fitness)),
    );
    return card.element;
  }

  #more({ birth, cards, y }) {
    const count = this.chart.hidden.get(birth);
    if (!count) return null;
    const place = `translate(${Math.max(0, cards.at(-1).x) + COLUMN - 4} ${y})`;
    return svg(
      "g",
      { class: "more", transform: place, onclick: () => this.on.expand(birth) },
      svg("title", {}, `Show more of generation ${birth}`),
      box(null, 70, 22, { rx: 11 }),
      svg("text", { y: 4 }, `+${whole(count)} more`),
    );
  }

  /** In a story, what happened on the way to a genome is written beside it. */
  #remark({ child, remark = [] }) {
    const { row, y } = this.cards.get(child);
    const x = row.cards.at(-1).x + CARD.width / 2 + 14;
    const top = y + 4 - 8 * (remark.length - 1);
    return remark.map(([kind, line], index) =>
      svg("text", { class: `story ${kind}`, x, y: top + 16 * index }, line),
    );
  }

  #applyCamera() {
    const { x, y, scale, scaleX } = this.camera;
    this.world.setAttribute("transform", `translate(${x} ${y}) scale(${scaleX} ${scale})`);
    this.surface.classList.toggle("overview", scale < OVERVIEW_SCALE);
    const every = Math.ceil(LABEL_SPACING / (ROW * scale));
    [...this.births.children].forEach((label, index) => {
      label.setAttribute("y", index % every ? -FAR : y + this.rows[index].y * scale + 4);
    });
  }

  /** The next card in a row, or else the closest relative (or card) in an earlier or later row. */
  #neighbour(card, [across, down]) {
    if (across) return card.row.cards[card.row.cards.indexOf(card) + across];
    const relatives = card.relatives.filter((other) => (other.y - card.y) * down > 0);
    const others = relatives.length
      ? relatives
      : (this.rows[this.rows.indexOf(card.row) + down]?.cards ?? []);
    const distance = (other) => Math.abs(other.x - card.x) + Math.abs(other.y - card.y) / FAR;
    return [...others].sort((a, b) => distance(a) - distance(b))[0];
  }

  #press(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const card = this.selected ?? this.cards.get(this.chart.focus.key);
    const arrow = ARROWS[event.key];
    if (event.key === "Enter") this.on.centre(card.genome.key);
    else if (event.key === "m") this.on.expand(card.genome.birth);
    else if (!arrow) return;
    else if (event.shiftKey) {
      this.camera.set(this.camera.x - arrow[0] * PAN_STEP, this.camera.y - arrow[1] * PAN_STEP);
    } else {
      const next = this.#neighbour(card, arrow) ?? card;
      this.on.select(next.genome.key);
      this.camera.reveal(next, GUTTER + CARD.width / 2);
    }
    event.preventDefault();
  }
}

function drawLegend({ ends, label }, anyMinor) {
  const swatch = (kind, background) =>
    html("i", { class: `swatch ${kind}`, style: { background } });
  const [low, high] = (ends ?? []).map(label);
  put(
    byId("legend"),
    ends && html("span", {}, `last fitness, by rank: ${low}`, swatch("ramp", fitnessGradient), high),
    html("span", {}, swatch("dot", palette.species[0]), "species"),
    html("span", {}, swatch("", palette.highlight), "main line"),
    html(
      "span",
      {},
      swatch("", palette.muted),
      "parent",
      anyMinor && ` (point for shares under ${percent(NOTABLE_SHARE)})`,
    ),
  );
}
