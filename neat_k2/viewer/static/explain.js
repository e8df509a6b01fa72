// The Explain tab: which inputs matter to a network, and what is left once it is simplified.

import { heading, html, note } from "explorer/dom.js";
import { downloads, later } from "explorer/extras.js";
import { counted, whole } from "explorer/format.js";
import { NetworkPicture } from "explorer/network.js";
import { drawPixels } from "explorer/pixels.js";
import { table } from "explorer/table.js";

function drawImportance({ rows, total, pixels, shape }) {
  const bar = (value) =>
    html("i", { class: "bar", style: { width: `${(90 * value) / rows[0][1] || 0}px` } });
  const lines = rows.map(([name, value]) => [name, bar(value), value]);
  return [
    pixels && [
      drawPixels(pixels, shape, "Each input's importance"),
      note("Brighter matters more."),
    ],
    table(["input", "", "importance"], lines, total, "The most important"),
  ];
}

function drawSimplified({ sketch, before }, context) {
  if (!sketch) return note("It still has too many connections to list.");
  return [
    html(
      "p",
      {},
      `${counted(sketch.counts.connections, "connection")}${before ? ` of ${whole(before)}` : ""} will do to keep its behavior on these inputs.`,
    ),
    new NetworkPicture(sketch).withWords,
    downloads(context, "simplified"),
  ];
}

export const explain = {
  load: ({ source, key }) => source.ask("importance", key),
  draw: (importance, context) => [
    heading("How much each input moves the outputs"),
    note(
      `Over ${counted(importance.sampled, "row")} of ${importance.recorded ? "inputs that the run saw" : "made-up inputs, since the run kept none"}.`,
    ),
    drawImportance(importance),
    heading("The simplified network"),
    later(context, "simplified", (answer) => drawSimplified(answer, context)) ??
      note("This report has no room for it."),
  ],
};
