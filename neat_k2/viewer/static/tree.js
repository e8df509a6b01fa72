// The family tree: draw a genome's relatives, and move the selection through them.

import { ARROWS, Camera } from "explorer/camera.js";
import { byId, caption, entry, html, put, svg, swatch } from "explorer/dom.js";
import { counted, exact, percentages, whole } from "explorer/format.js";
import { chooseKin } from "explorer/kin.js";
import { CARD, COLUMN, ROW, layOut } from "explorer/layout.js";
import { rankScale, speciesColour } from "explorer/palette.js";
import { extent } from "explorer/scale.js";

const GUTTER = 64;
const [OVERVIEW_SCALE, LEGIBLE_SCALE, ROOMY_SCALE] = [0.4, 0.72, 1.2];
const LABEL_SPACING = 16;
const FAR = 1e5;

const box = (name, width, height, more = {}) =>
  svg("rect", { class: name, x: -width / 2, y: -height / 2, width, height, rx: 6, ...more });

const layer = (marks) => svg("g", {}, marks);

function curve(from, to) {
  const [top, bottom] = [from.y + CARD.height / 2, to.y - CARD.height / 2];
  const middle = (top + bottom) / 2;
  return `M${from.x} ${top}C${from.x} ${middle} ${to.x} ${middle} ${to.x} ${bottom}`;
}

export class TreeView {
  element = byId("tree");
  #world = svg("g");
  #births = svg("g");
  #shares = svg("g");
  #expanded = new Map();
  #handled = false;

  constructor(explorer) {
    this.explorer = explorer;
    const gutter = svg("rect", { class: "gutter", width: GUTTER, height: FAR });
    put(this.element, this.#world, gutter, this.#births);
    const moved = () => this.#applyCamera();
    this.camera = new Camera(this.element, moved, { narrowest: OVERVIEW_SCALE });
    this.element.addEventListener("keydown", (event) => this.#press(event));
    // A change of size must not undo the user's own pan or zoom.
    new ResizeObserver(() => this.chart && !this.#handled && this.#frame()).observe(byId("stage"));
  }

  request() {
    const { source, focus: key, route, version } = this.explorer;
    const { view, depth } = route;
    const draw = ({ partial }, fresh) => {
      this.choose = () => chooseKin(source.pedigree, { key, view, depth }, this.#expanded, partial);
      if (fresh) this.#expanded.clear();
      this.#draw(!fresh);
      if (fresh) this.#frame();
    };
    return { topic: [key, depth], version, load: () => source.kin(key, view, depth), draw };
  }

  mark() {
    this.selected?.element.setAttribute("aria-selected", false);
    this.selected = this.cards.get(this.explorer.selected);
    this.selected?.element.setAttribute("aria-selected", true);
    this.element.setAttribute("aria-activedescendant", this.selected?.element.id ?? "");
    for (const [key, { element }] of this.cards) {
      element.classList.toggle("champion", key === this.explorer.summary.champion);
    }
    this.#light(this.selected);
  }

  zoom = (factor) => this.camera.zoom(factor);

  fit = () => this.#frame(true);

  reveal(key) {
    if (key === this.chart.focus.key) this.#frame();
  }

  /** With `holdStill`, the focus stays where it is on the screen. */
  #draw(holdStill) {
    const chart = this.choose();
    const before = this.cards?.get(chart.focus.key);
    Object.assign(this, { chart }, layOut(chart));
    if (holdStill)
      this.camera.y += (before.y - this.cards.get(chart.focus.key).y) * this.camera.scale;
    const fitnesses = [...chart.genomes.values()].map((genome) => genome.fitness);
    const scale = rankScale(fitnesses, this.explorer.source.pedigree.sign);
    this.links = chart.links.map((link) => ({ ...link, path: this.#link(link) }));
    const band = ({ y }) =>
      svg("rect", { class: "band", x: -FAR, y: y - ROW / 2, width: 2 * FAR, height: ROW });
    put(
      this.#world,
      this.rows.filter((_, index) => index % 2).map(band),
      layer(this.links.toSorted((a, b) => a.main - b.main).map((link) => link.path)),
      layer([...this.cards.values()].map((card) => this.#card(card, scale))),
      layer(this.rows.map((row) => this.#more(row))),
      this.#shares,
    );
    const birth = (row) => svg("text", { class: "birth", x: 10 }, `gen ${row.birth}`);
    put(this.#births, this.rows.map(birth));
    this.#describe(scale);
    const handled = this.#handled;
    this.#applyCamera();
    this.#handled = handled;
  }

  #describe(scale) {
    const { chart, explorer } = this;
    const phrase = ({ noun, shown, total, partial }) => {
      if (shown === total && !partial) return counted(total, noun);
      if (total === 0) return `no ${noun}s in this report`;
      return `${whole(shown)} of ${partial ? "at least " : ""}${counted(total, noun)}`;
    };
    const tally = `${chart.tally.map(phrase).join(" and ")}, to depth ${explorer.route.depth}`;
    const unknown =
      explorer.summary.imported && "this run was imported from checkpoints, which hold no parents";
    const anyMinor = chart.links.some((link) => link.minor);
    caption(
      [html("b", {}, `Genome ${chart.focus.key}: `), unknown || tally],
      [
        scale.legend("fitness, by rank"),
        entry(swatch(speciesColour(1), "dot"), "species"),
        entry(swatch("var(--highlight)"), "main line"),
        entry(swatch("var(--muted)"), anyMinor ? "parent (select a genome for all)" : "parent"),
        chart.goesUp.size + chart.goesDown.size > 0 && entry("⋮ goes on"),
      ],
    );
  }

  /** Fit the tree into view: all of it, or else as much around the focus as stays legible. */
  #frame(all = false) {
    if (this.element.hasAttribute("hidden")) return;
    const [left, right] = extent([...this.cards.values()].map((card) => card.x));
    const bounds = {
      left: left - COLUMN / 2 - GUTTER / LEGIBLE_SCALE,
      right: right + COLUMN * (this.chart.hidden.size ? 1.6 : 0.6),
      top: -ROW, // clear of the zoom buttons
      bottom: this.rows.at(-1).y + ROW * 0.6,
    };
    const [keep, least] = [this.cards.get(this.chart.focus.key), all ? undefined : LEGIBLE_SCALE];
    this.camera.frame(bounds, { keep, least, most: ROOMY_SCALE });
    this.#handled = all;
  }

  /** Darken a genome's links, and write each parent's share under that parent. */
  #light(card) {
    const key = card?.genome.key;
    for (const { path, parent, child } of this.links) {
      path.classList.toggle("incoming", child === key);
      path.classList.toggle("outgoing", parent === key);
    }
    const shares = card?.genome.parents.length > 1 ? percentages(card.genome.shares) : null;
    const label = ({ parent, rank }) => {
      const { x, y } = this.cards.get(parent);
      return svg("text", { class: "share", x: x + 22, y: y + CARD.height / 2 + 12 }, shares[rank]);
    };
    put(this.#shares, shares && this.links.filter((link) => link.child === key).map(label));
  }

  #link({ parent, child, share, main, minor }) {
    const [from, to] = [this.cards.get(parent), this.cards.get(child)];
    const kinds = { descent: true, main, minor, long: to.y - from.y > 2 * ROW };
    return svg("path", {
      class: Object.keys(kinds)
        .filter((kind) => kinds[kind])
        .join(" "),
      d: curve(from, to),
      "stroke-width": main ? 4 : 0.9 + 2 * share,
    });
  }

  #card(card, scale) {
    const { key, birth, fitness, species, parents } = card.genome;
    const { chart, explorer } = this;
    const [fill, ink] = scale.colours(fitness);
    const label = scale.label(fitness);
    const about = `Genome ${key}, fitness ${exact(fitness)}, born in generation ${birth}, species ${species ?? "none"}, ${counted(parents.length, "parent")}`;
    const stub = (direction) =>
      svg("path", {
        class: `stub ${direction < 0 ? "up" : "down"} ${chart.line.has(key) ? "main" : ""}`,
        d: `M0 ${direction * (CARD.height / 2 + 3)}v${direction * 9}`,
      });
    card.element = svg(
      "g",
      {
        id: `genome-${key}`,
        class: key === chart.focus.key ? "card focus" : "card",
        role: "option",
        transform: `translate(${card.x} ${card.y})`,
        onclick: () => explorer.select(key),
        ondblclick: () => explorer.centre(key),
        onpointerenter: () => this.#light(card),
        onpointerleave: () => this.#light(this.selected),
      },
      svg("title", {}, about),
      chart.goesUp.has(key) && stub(-1),
      chart.goesDown.has(key) && stub(1),
      box("ring", CARD.width + 7, CARD.height + 7, { rx: 9 }),
      box("face", CARD.width, CARD.height, { style: { fill } }),
      svg("circle", { cx: -CARD.width / 2, r: 5, style: { fill: speciesColour(species) } }),
      svg("text", { class: "name", x: 2, y: -2, style: { fill: ink } }, `${key}`),
      svg("text", { class: "star", x: CARD.width / 2 - 1, y: 5 - CARD.height / 2 }, "★"),
      svg(
        "text",
        {
          class: "fitness",
          x: 2,
          y: 12,
          style: { fill: ink, fontSize: `${Math.min(11, 115 / label.length)}px` },
        },
        label,
      ),
    );
    return card.element;
  }

  #more({ birth, cards, y }) {
    const count = this.chart.hidden.get(birth);
    if (!count) return null;
    const place = `translate(${Math.max(0, cards.at(-1).x) + COLUMN - 4} ${y})`;
    return svg(
      "g",
      { class: "more", transform: place, onclick: () => this.#expand(birth) },
      svg("title", {}, `Show more of generation ${birth}`),
      box(null, 72, 22, { rx: 11 }),
      svg("text", { y: 4 }, `+${whole(count)} more`),
    );
  }

  #expand(birth) {
    this.#expanded.set(birth, (this.#expanded.get(birth) ?? 0) + 1);
    this.#draw(true);
    this.explorer.browse();
  }

  #applyCamera() {
    const { x, y, scale, scaleX } = this.camera;
    this.#handled = true;
    this.#world.setAttribute("transform", `translate(${x} ${y}) scale(${scaleX} ${scale})`);
    this.element.classList.toggle("overview", scale < OVERVIEW_SCALE);
    const every = Math.ceil(LABEL_SPACING / (ROW * scale));
    [...this.#births.children].forEach((label, index) => {
      label.setAttribute("y", index % every ? -FAR : y + this.rows[index].y * scale + 4);
    });
  }

  /** The next card in a row, the parent with the greatest share, or the nearest child. */
  #neighbour(card, [across, down]) {
    const { key, parents } = card.genome;
    if (across) return card.row.cards[card.row.cards.indexOf(card) + across];
    if (down < 0) return parents.map((parent) => this.cards.get(parent)).find(Boolean);
    const distance = (other) => Math.abs(other.x - card.x) + (other.y - card.y) / FAR;
    const children = this.links.filter((link) => link.parent === key);
    return children
      .map(({ child }) => this.cards.get(child))
      .sort((a, b) => distance(a) - distance(b))[0];
  }

  #move(card, arrow) {
    const next = this.#neighbour(card, arrow);
    if (next) {
      this.explorer.select(next.genome.key);
      return this.camera.reveal(next, GUTTER + CARD.width / 2);
    }
    // Where the line goes on past the edge of the tree, the tree moves along it.
    const { key, parents } = card.genome;
    const { pedigree } = this.explorer.source;
    if (arrow[1] < 0 && parents.length) this.explorer.centre(parents[0]);
    if (arrow[1] > 0 && this.chart.goesDown.has(key)) {
      const children = pedigree.children(key).map(pedigree.get);
      this.explorer.centre(children.sort((a, b) => b.merit - a.merit)[0].key);
    }
  }

  #press(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const card = this.selected ?? this.cards.get(this.chart.focus.key);
    const arrow = ARROWS[event.key];
    if (event.key === "Enter") this.explorer.centre(card.genome.key);
    else if (event.key === "m") this.#expand(card.genome.birth);
    else if (!arrow) return;
    else if (event.shiftKey) this.camera.nudge(arrow);
    else this.#move(card, arrow);
    event.preventDefault();
  }
}
