// Place a chart's genomes. Generations fix the rows, the main line runs straight down the middle,
// and every other genome is drawn towards its relatives.

export const CARD = { width: 80, height: 36 };
export const COLUMN = 94;
export const ROW = 62;
const SWEEPS = 4;

/** Positions as near the wanted ones as possible, in order and a column apart (pooled means). */
function spread(wanted, low, high) {
  const pools = [];
  wanted.forEach((x, index) => {
    let pool = { sum: x - index * COLUMN, size: 1 };
    while (pools.length && pools.at(-1).sum / pools.at(-1).size > pool.sum / pool.size) {
      const previous = pools.pop();
      pool = { sum: pool.sum + previous.sum, size: pool.size + previous.size };
    }
    pools.push(pool);
  });
  const lastStart = high - (wanted.length - 1) * COLUMN;
  return pools
    .flatMap(({ sum, size }) => Array(size).fill(Math.max(low, Math.min(lastStart, sum / size))))
    .map((start, index) => start + index * COLUMN);
}

function arrange(row, line, balance) {
  const free = row.cards.filter((card) => !line.has(card.genome.key));
  const sides = [[], []];
  for (const card of free) {
    const placed = card.relatives.filter((relative) => relative.x !== null);
    card.wanted = placed.reduce((sum, relative) => sum + relative.x, 0) / (placed.length || 1);
  }
  free.sort((a, b) => Math.abs(b.wanted) - Math.abs(a.wanted));
  for (const card of free) {
    const crowded = sides.findIndex((side) => side.length >= Math.ceil(free.length / 2) + 1);
    const lighter = sides[0].length - sides[1].length || balance.lean;
    let side = Number(Math.abs(card.wanted) > 1 ? card.wanted > 0 : lighter > 0);
    if (side === crowded) side = 1 - side;
    if (card.x === null) balance.lean += side ? -1 : 1;
    sides[side].push(card);
  }
  sides.forEach((cards, side) => {
    cards.sort((a, b) => a.wanted - b.wanted);
    const [low, high] = side ? [COLUMN, Infinity] : [-Infinity, -COLUMN];
    const wanted = cards.map((card) => card.wanted);
    spread(wanted, low, high).forEach((x, index) => (cards[index].x = x));
  });
}

/** Gives `rows`, oldest first, each with its `cards` from left to right, and `cards` by key. */
export function layOut(chart) {
  const cards = new Map();
  const births = new Map();
  for (const genome of chart.genomes.values()) {
    const card = { genome, x: chart.line.has(genome.key) ? 0 : null, relatives: [] };
    cards.set(genome.key, card);
    if (!births.has(genome.birth)) births.set(genome.birth, { birth: genome.birth, cards: [] });
    card.row = births.get(genome.birth);
    card.row.cards.push(card);
  }
  for (const { parent, child } of chart.links.filter((link) => !link.minor)) {
    cards.get(parent).relatives.push(cards.get(child));
    cards.get(child).relatives.push(cards.get(parent));
  }
  const rows = [...births.values()].sort((a, b) => a.birth - b.birth);
  const remoteness = (row) => Math.abs(row.birth - chart.focus.birth);
  const outward = [...rows].sort((a, b) => remoteness(a) - remoteness(b));
  const balance = { lean: 0 };
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    for (const row of outward) arrange(row, chart.line, balance);
  }
  rows.forEach((row, index) => {
    row.y = index * ROW;
    row.cards.sort((a, b) => a.x - b.x);
    for (const card of row.cards) card.y = row.y;
  });
  return { rows, cards };
}
