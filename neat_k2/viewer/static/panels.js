// The inspector's tabs about a genome's make-up and kin. A context is { source, key, link }.

import { heading, html, note, put } from "explorer/dom.js";
import { downloads, picture } from "explorer/extras.js";
import { estimate, gain } from "explorer/fitness.js";
import { apart, counted, number, percentages } from "explorer/format.js";
import { NetworkPicture } from "explorer/network.js";
import { figure, figures, table } from "explorer/table.js";

const MOST_RELATIVES = 200;

export const network = {
  load: ({ source, key }) => source.ask("network", key),
  draw({ sketch }, context) {
    const large = !sketch || sketch.links.length < sketch.counts.connections;
    const drawn = picture(context, "network", "Network", large);
    return [
      large && drawn,
      sketch ? new NetworkPicture(sketch).withWords : note("It has too many connections to list."),
      !large && drawn,
      downloads(context, "network"),
    ];
  },
};

export const genes = {
  load: ({ source, key }) => source.ask("genes", key),
  draw({ tables, k2 }, context) {
    const { source, key, link } = context;
    const holder = html("div");
    const list = (origins) => {
      const origin = (id) => (origins ? [[link(origins[id][0]), `, gen ${origins[id][1]}`]] : []);
      const section = ({ title, common, columns, ids, rows, total }) => [
        heading(title),
        common.length > 0 &&
          note(`All have ${common.map(([name, value]) => `${name} ${number(value)}`).join(", ")}.`),
        table(
          origins ? [...columns, "first seen in"] : columns,
          rows.map((row, at) => [...row, ...origin(ids[at])]),
          total,
          "The strongest",
        ),
      ];
      return put(holder, tables.length ? tables.map(section) : note("This genome has no genes."));
    };
    const trace = html("button", {}, "Trace each gene to its origin");
    trace.addEventListener("click", async () => {
      put(trace, "Tracing…");
      const failed = (error) => holder.prepend(note(error.message));
      await source.ask("origins", key).then(({ origins }) => list(origins), failed);
      trace.closest("#panel")?.focus();
      trace.remove();
    });
    return [
      k2 && picture(context, "genes", "Genes", true),
      source.offers("origins", key) && trace,
      list(null),
    ];
  },
};

export const scores = {
  living: true,
  load: ({ source, key }) => Promise.all([source.ask("scores", key), source.genome(key)]),
  draw([{ named, evaluations }, genome]) {
    const rows = evaluations.rows.map(([generation, fitness]) => [`${generation}`, fitness]);
    const expected = ["On a fresh evaluation, expect ", estimate(genome), " (standard error)."];
    return [
      heading("Fitness"),
      genome.error > 0 && html("p", {}, expected),
      table(["generation", "fitness"], rows, evaluations.total, "The latest"),
      heading("Named scores"),
      named.total
        ? table(["test", "score"], named.rows, named.total)
        : note("None. A fitness function attaches them with neat_k2.score(genome, name=value)."),
    ];
  },
};

export const changes = {
  living: true,
  async load({ source, key }) {
    const [{ compared }] = await Promise.all([
      source.ask("changes", key),
      source.kin(key, "ancestors", 1),
    ]);
    const parents = compared.map(({ parent }) => source.pedigree.get(parent));
    return { compared, parents, genome: source.pedigree.get(key) };
  },
  draw({ compared, parents, genome }, context) {
    if (!compared.length) return note("This genome has no parent on record to differ from.");
    const shares = percentages(genome.shares);
    // Each row has its own digits, so that its value before can be told from its value after.
    const line = ([gene, change, ...values]) => [gene, change, ...figures(values)];
    const section = ({ parent, summary, difference, rows, total }, rank) => {
      const gained = parents[rank] && gain(parents[rank], genome);
      const noisy = genome.error > 0 && ` (estimates, ± the standard error)`;
      return [
        heading("From ", context.link(parent), ` (${shares[rank]} share)`),
        html("p", {}, summary),
        note(
          "Moved ",
          figure(difference, number(difference, 3)),
          " in weight space",
          gained && ["; ", gained, noisy],
          ".",
        ),
        rank === 0 && picture(context, "changes", "Changes"),
        total > 0 &&
          table(["gene", "change", "before", "after"], rows.map(line), total, "The greatest"),
      ];
    };
    const others = genome.parents.length - compared.length;
    return [
      compared.map(section),
      others > 0 && note(`Not compared: ${counted(others, "parent")} with smaller shares.`),
    ];
  },
};

export const family = {
  living: true,
  async load({ source, key }) {
    const { partial } = await source.kin(key, "both", 1);
    const { get, children } = source.pedigree;
    const parents = get(key).parents.map((parent) => get(parent) ?? { key: parent });
    const offspring = children(key)
      .map(get)
      .sort((a, b) => b.merit - a.merit);
    return { partial, shares: get(key).shares, parents, offspring };
  },
  draw({ partial, shares, parents, offspring }, context) {
    const list = (title, relatives, shareOf) => {
      const listed = relatives.slice(0, MOST_RELATIVES);
      const write = apart(listed.map((relative) => relative.fitness));
      const row = (relative, rank) => [
        "birth" in relative ? context.link(relative.key) : `${relative.key}`,
        `${relative.birth ?? "–"}`,
        relative.error > 0 ? estimate(relative) : figure(relative.fitness, write(relative.fitness)),
        shareOf(relative, rank),
      ];
      const columns = ["genome", "born", "fitness", "share"];
      return [
        heading(title),
        listed.length > 0 && table(columns, listed.map(row), relatives.length),
      ];
    };
    const share = (all, rank) => figure(all[rank], percentages(all)[rank]);
    const shareIn = (child) => share(child.shares, child.parents.indexOf(context.key));
    const children = counted(offspring.length, "child", "children");
    return [
      list(counted(parents.length, "parent"), parents, (_, rank) => share(shares, rank)),
      list(partial ? `${children} on show; there may be more` : children, offspring, shareIn),
      picture(context, "lineage", "Lineage"),
    ];
  },
};
