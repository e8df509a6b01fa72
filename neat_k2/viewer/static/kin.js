// Choose which relatives of a genome to show, and count the rest.

const CARD_BUDGET = 110;
const [NARROWEST_ROW, WIDEST_ROW] = [3, 7];
const EXPANSION = 12;

/** The genomes `found` within `depth`, the focus included, and how many of them are not held. */
function walk(pedigree, focus, depth, next) {
  const found = new Map([[focus.key, focus]]);
  const missing = new Set();
  let frontier = [focus];
  for (let reach = 0; reach < depth && frontier.length; reach++) {
    const keys = new Set(frontier.flatMap(next).filter((key) => !found.has(key)));
    frontier = [...keys].map((key) => pedigree.get(key)).filter(Boolean);
    for (const key of keys) if (!pedigree.get(key)) missing.add(key);
    for (const genome of frontier) found.set(genome.key, genome);
  }
  return { found, missing: missing.size };
}

const newestFirst = (found) => [...found.values()].sort((a, b) => b.birth - a.birth);

/** Ancestors matter by the fraction of the focus's genes that is expected to come from them. */
function ancestry(pedigree, focus, depth) {
  const { found, missing } = walk(pedigree, focus, depth, (genome) => genome.parents);
  const weight = new Map([[focus.key, 1]]);
  const inward = new Map([...found.keys()].map((key) => [key, []]));
  for (const child of newestFirst(found)) {
    child.parents.forEach((key, index) => {
      if (!found.has(key)) return;
      weight.set(key, (weight.get(key) ?? 0) + weight.get(child.key) * child.shares[index]);
      inward.get(key).push(child.key);
    });
  }
  const line = [];
  for (let at = focus; at; at = found.get(at.parents[0])) line.unshift(at.key);
  return { found, weight, inward, line, missing, partial: missing > 0, noun: "ancestor" };
}

/** Descendants matter by the best fitness that they lead to. */
function progeny(pedigree, focus, depth, partial) {
  const { found } = walk(pedigree, focus, depth, (genome) => pedigree.children(genome.key));
  const weight = new Map([...found.values()].map((genome) => [genome.key, genome.merit]));
  const inward = new Map();
  let fittest = focus;
  for (const child of newestFirst(found)) {
    inward.set(
      child.key,
      child.parents.filter((key) => found.has(key)),
    );
    for (const key of inward.get(child.key)) {
      weight.set(key, Math.max(weight.get(key), weight.get(child.key)));
    }
    if (child !== focus && (fittest === focus || child.merit > fittest.merit)) fittest = child;
  }
  const line = [];
  for (let key = fittest.key; found.has(key); key = inward.get(key)[0]) line.unshift(key);
  return { found, weight, inward, line, missing: 0, partial, noun: "descendant" };
}

/** Each generation of a side, nearest the focus first, with its weightiest genomes first. */
function generationsOf({ found, weight }, focus) {
  const rows = new Map();
  for (const genome of found.values()) {
    if (genome === focus) continue;
    if (!rows.has(genome.birth)) rows.set(genome.birth, []);
    rows.get(genome.birth).push(genome);
  }
  for (const row of rows.values()) {
    row.sort((a, b) => weight.get(b.key) - weight.get(a.key) || b.merit - a.merit);
  }
  return [...rows].sort(([a], [b]) => Math.abs(a - focus.birth) - Math.abs(b - focus.birth));
}

function thin(side, focus, expanded) {
  const rows = generationsOf(side, focus);
  const room = Math.floor(CARD_BUDGET / rows.length);
  const width = Math.min(WIDEST_ROW, Math.max(NARROWEST_ROW, room));
  const shown = new Set(side.line);
  const linked = (key) => side.inward.get(key).some((nearer) => shown.has(nearer));
  for (const [birth, row] of rows) {
    const waiting = () => row.map((genome) => genome.key).filter((key) => !shown.has(key));
    const free = width - (row.length - waiting().length);
    for (const key of waiting().filter(linked).slice(0, free)) shown.add(key);
    // Those asked for bring along whatever joins them to the tree.
    for (let key of waiting().slice(0, EXPANSION * (expanded.get(birth) ?? 0))) {
      for (shown.add(key); !linked(key); shown.add(key)) key = side.inward.get(key)[0];
    }
  }
  const hidden = rows.map(([birth, row]) => [birth, row.filter((g) => !shown.has(g.key)).length]);
  return { shown, hidden };
}

/**
 * A chart of the focus's relatives: `genomes`, `links`, the main `line` as a map from each key to the
 * one before, the number `hidden` in each generation, and a `tally` of each side. `goesUp` and
 * `goesDown` hold the genomes that have parents, or children, but none in the chart. `expanded` counts
 * the requests for more of a generation. `partial` says that the pedigree may lack some children.
 */
export function chooseKin(pedigree, { key, view, depth }, expanded, partial) {
  const focus = pedigree.get(key);
  const chart = { focus, genomes: new Map(), line: new Map(), hidden: new Map(), tally: [] };
  const sides = { ancestors: [ancestry], descendants: [progeny], both: [ancestry, progeny] }[view];
  for (const side of sides.map((explore) => explore(pedigree, focus, depth, partial))) {
    const { shown, hidden } = thin(side, focus, expanded);
    for (const kept of shown) chart.genomes.set(kept, side.found.get(kept));
    side.line.forEach((kept, at) =>
      chart.line.set(kept, side.line[at - 1] ?? chart.line.get(kept)),
    );
    for (const [birth, count] of hidden) if (count) chart.hidden.set(birth, count);
    chart.tally.push({
      noun: side.noun,
      partial: side.partial,
      shown: shown.size - 1,
      total: side.found.size - 1 + side.missing,
    });
  }
  chart.links = linksAmong(chart);
  const beyond = (keys) => keys.length > 0 && !keys.some((other) => chart.genomes.has(other));
  const ends = (relatives) =>
    new Set([...chart.genomes.keys()].filter((k) => beyond(relatives(k))));
  chart.goesUp = ends((each) => pedigree.get(each).parents);
  chart.goesDown = view === "ancestors" ? new Set() : ends(pedigree.children);
  return chart;
}

/**
 * The links among a chart's genomes, greatest share first. All the links of children with many
 * parents would bury the tree, so those are `minor`, except that each end keeps its greatest.
 */
function linksAmong({ genomes, line }) {
  const links = [...genomes.values()]
    .flatMap(({ key, parents, shares }) =>
      parents.map((parent, rank) => {
        return { parent, child: key, rank, share: shares[rank], main: line.get(key) === parent };
      }),
    )
    .filter((link) => genomes.has(link.parent))
    .sort((a, b) => b.share - a.share);
  const [parents, children] = [new Set(), new Set()];
  for (const link of [
    ...links.filter((each) => each.main),
    ...links.filter((each) => !each.main),
  ]) {
    const crowded = genomes.get(link.child).parents.length > 2;
    link.minor = !link.main && crowded && parents.has(link.parent) && children.has(link.child);
    parents.add(link.parent);
    children.add(link.child);
  }
  return links;
}
