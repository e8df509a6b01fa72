// What a tab fetches only when it is wanted: the figures of neat_k2.draw, and files to download.

import { complain } from "explorer/dialog.js";
import { html, note, put } from "explorer/dom.js";
import { enlarge } from "explorer/lightbox.js";

// Slow work is asked for only once its tab has stayed open this long, so browsing stays quick.
const PATIENCE_MS = 300;
const EXPORTS = { py: "Python", js: "JavaScript", c: "C", onnx: "ONNX" };

/** An element that fills with `draw(answer)`: after a moment, or at a click on `button`. */
export function later({ source, key }, question, draw, button = null) {
  if (!source.offers(question, key)) return null;
  const holder = html("div", { class: "later" });
  const load = async () => {
    put(holder, note("Working…"));
    put(holder, await source.ask(question, key).then(draw, (error) => note(error.message)));
  };
  if (button) return put(holder, html("button", { onclick: load }, button));
  setTimeout(() => holder.isConnected && load(), source.live ? PATIENCE_MS : 0);
  return put(holder, note("Working…"));
}

/** A picture by neat_k2.draw, behind a button unless `eager`. */
export function picture(context, kind, title, eager = false) {
  const draw = ({ svg }) => {
    const src = `data:image/svg+xml;charset=utf-8,${encodeURIComponent(svg)}`;
    const alt = `${title} of genome ${context.key}`;
    const onclick = () => enlarge(alt, src);
    const save = html("a", { href: src, download: `${kind}-${context.key}.svg` }, "save as SVG");
    return [
      html("button", { class: "picture", title: "Enlarge", onclick }, html("img", { src, alt })),
      note("Click to enlarge, or ", save, "."),
    ];
  };
  return later(context, `${kind}.svg`, draw, eager ? null : `${title} as a figure`);
}

/** Buttons that save a genome's network, or its "simplified" one, to run without neat-k2. */
export function downloads({ source, key }, kind) {
  const save = async (ending) => {
    const { base64 } = await source.ask(`${kind}.${ending}`, key);
    const href = `data:application/octet-stream;base64,${base64}`;
    html("a", { href, download: `${kind}.${ending}` }).click();
  };
  const button = ([ending, language]) =>
    source.offers(`${kind}.${ending}`, key) &&
    html(
      "button",
      { title: `${kind}.${ending}`, onclick: () => save(ending).catch(complain) },
      language,
    );
  const buttons = Object.entries(EXPORTS).map(button).filter(Boolean);
  const label = html("span", { class: "note" }, "Download as");
  return buttons.length > 0 && html("div", { class: "buttons" }, label, buttons);
}
