// The inspector's tabs. Each takes { source, genome, link } and resolves to its content.

import { openDialog } from "explorer/dialog.js";
import { html, note, put } from "explorer/dom.js";
import { counted, number, percent, signed, whole } from "explorer/format.js";
import { drawNetwork } from "explorer/network.js";

const MOST_RELATIVES = 200;
// A figure is asked for only once its tab has stayed open this long, so browsing stays quick.
const FIGURE_DELAY_MS = 300;

const cell = (value) => (typeof value === "number" ? number(value) : (value ?? ""));
const heading = (text) => html("h3", {}, text);

function table(columns, rows, total = rows.length, kept = "") {
  return [
    html(
      "table",
      {},
      html(
        "tr",
        {},
        columns.map((column) => html("th", { scope: "col" }, column)),
      ),
      rows.map((row) =>
        html(
          "tr",
          {},
          row.map((value) => html("td", {}, cell(value))),
        ),
      ),
    ),
    total > rows.length && note(`${kept} ${whole(rows.length)} of ${whole(total)}.`),
  ];
}

/** A picture by neat_k2.draw, behind a button unless `eager`. */
function figure({ source, genome: { key } }, kind, title, eager = false) {
  if (!source.offers(kind, key)) return null;
  const holder = html("div", { class: "figure" });
  const show = ({ svg }) => {
    const src = `data:image/svg+xml;charset=utf-8,${encodeURIComponent(svg)}`;
    const image = () => html("img", { src, alt: `${title} of genome ${key}` });
    const onclick = () => openDialog(`${title} of genome ${key}`, image());
    put(
      holder,
      html("button", { class: "picture", title: "Enlarge", onclick }, image()),
      note(
        "Click to enlarge, or ",
        html("a", { href: src, download: `${kind}-${key}.svg` }, "save as SVG"),
        ".",
      ),
    );
  };
  const load = () => {
    put(holder, note("Drawing…"));
    source.figure(kind, key).then(show, (error) => put(holder, note(error.message)));
  };
  if (eager) setTimeout(() => holder.isConnected && load(), source.live ? FIGURE_DELAY_MS : 0);
  return put(
    holder,
    eager ? note("Drawing…") : html("button", { onclick: load }, `${title} as a figure`),
  );
}

async function network(context) {
  const {
    network: sketch,
    changes: [main],
  } = await context.source.detail(context.genome.key);
  const large = !sketch || sketch.links.length < sketch.counts.connections;
  const picture = figure(context, "network", "Network", large);
  return [
    large && picture,
    sketch ? drawNetwork(sketch) : note("This network has too many connections to list."),
    main && note("From ", context.link(main.parent), `: ${main.summary}.`),
    !large && picture,
  ];
}

async function genes(context) {
  const { source, genome, link } = context;
  const { genes: sets, k2 } = await source.detail(genome.key);
  const holder = html("div");
  const list = (origins) => {
    const origin = (name) => [link(origins[name][0]), `, gen ${origins[name][1]}`];
    const section = ({ title, common, columns, rows, total }) => [
      heading(title),
      common.length > 0 &&
        note(`All have ${common.map(([name, value]) => `${name} ${cell(value)}`).join(", ")}.`),
      origins
        ? table(
            [...columns, "first seen in"],
            rows.map((row) => [...row, origin(row[0])]),
            total,
            "The strongest",
          )
        : table(columns, rows, total, "The strongest"),
    ];
    return put(holder, sets.length ? sets.map(section) : note("This genome has no genes."));
  };
  const trace = html("button", {}, "Trace each gene to its origin");
  trace.addEventListener("click", async () => {
    put(trace, "Tracing…");
    await source.origins(genome.key).then(list, (error) => holder.prepend(note(error.message)));
    trace.closest("#panel")?.focus();
    trace.remove();
  });
  return [
    k2 && figure(context, "genes", "Genes", true),
    source.offers("origins", genome.key) && trace,
    list(null),
  ];
}

async function scores({ source, genome }) {
  const { scores: named, evaluations } = await source.detail(genome.key);
  const rows = evaluations.rows.map(([generation, fitness]) => [
    `${generation}`,
    number(fitness, 7),
  ]);
  return [
    heading("Named scores"),
    named.total
      ? table(["test", "score"], named.rows, named.total, "The first")
      : note("None. A fitness function attaches them with neat_k2.score(genome, name=value)."),
    heading("Fitness"),
    table(["generation", "fitness"], rows, evaluations.total, "The latest"),
  ];
}

async function changes(context) {
  const { source, genome, link } = context;
  if (!genome.parents.length)
    return note("This genome is a founder, so it has no parent to differ from.");
  const { changes: compared } = await source.detail(genome.key);
  const section = ({ parent, summary, difference, gain, rows, total }, rank) => [
    heading(["From ", link(parent), ` (${percent(genome.shares[rank])} share)`]),
    html("p", {}, summary),
    note(
      gain !== null && `Fitness ${signed(gain)}. `,
      `Moved ${number(difference, 3)} in weight space.`,
    ),
    rank === 0 && figure(context, "changes", "Changes"),
    total > 0 && table(["gene", "change", "before", "after"], rows, total, "The greatest"),
  ];
  const others = genome.parents.length - compared.length;
  return [
    compared.map(section),
    others > 0 && note(`Not compared: ${counted(others, "parent")} with smaller shares.`),
  ];
}

async function family(context) {
  const { source, genome, link } = context;
  const { partial } = await source.kin({ key: genome.key, view: "both", depth: 1 });
  const facts = (key) => {
    const relative = source.pedigree.get(key);
    return relative
      ? [link(key), `${relative.birth}`, number(relative.fitness, 7)]
      : [`${key}`, "–", "–"];
  };
  const list = (title, rows) => [
    heading(title),
    rows.length > 0 &&
      table(
        ["genome", "born", "last fitness", "share"],
        rows.slice(0, MOST_RELATIVES),
        rows.length,
        "The first",
      ),
  ];
  const children = source.pedigree.children(genome.key).map(source.pedigree.get);
  children.sort((a, b) => b.merit - a.merit);
  const shareIn = (child) => child.shares[child.parents.indexOf(genome.key)];
  return [
    list(
      counted(genome.parents.length, "parent"),
      genome.parents.map((key, rank) => [...facts(key), percent(genome.shares[rank])]),
    ),
    list(
      (partial ? "At least " : "") + counted(children.length, "child", "children"),
      children.map((child) => [...facts(child.key), percent(shareIn(child))]),
    ),
    figure(context, "lineage", "Lineage"),
  ];
}

export const PANELS = {
  Network: network,
  Genes: genes,
  Scores: scores,
  Changes: changes,
  Family: family,
};
