// Tables, and figures that show every digit on request.

import { html, note } from "explorer/dom.js";
import { apart, exact, number, whole } from "explorer/format.js";

let everyDigit = false;

/** A number that reads as `label`, and as `full` when pointed at or after `showEveryDigit`. */
export const figure = (value, label = number(value), full = exact(value)) =>
  html("data", { title: full, "data-label": label }, everyDigit ? full : label);

export function showEveryDigit(on) {
  everyDigit = on;
  for (const each of document.querySelectorAll("data")) {
    each.textContent = on ? each.title : each.dataset.label;
  }
}

/** Figures with enough digits to tell these values apart; anything but a number stays as it is. */
export function figures(values) {
  const write = apart(values);
  return values.map((value) => (typeof value === "number" ? figure(value, write(value)) : value));
}

/** A table of the first `rows` of `total`; `kept` says how those were chosen. */
export function table(columns, rows, total = rows.length, kept = "The first") {
  const cells = columns.map((_, at) => figures(rows.map((row) => row[at])));
  const line = (_, index) => cells.map((column) => html("td", {}, column[index]));
  const head = columns.map((column) => html("th", { scope: "col" }, column));
  const lines = [head, ...rows.map(line)].map((parts) => html("tr", {}, parts));
  return [
    html("div", { class: "table" }, html("table", {}, lines)),
    total > rows.length && note(`${kept} ${whole(rows.length)} of ${whole(total)}.`),
  ];
}
