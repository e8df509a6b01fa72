// Build elements. Strings become text nodes, so nothing in a run file is ever read as markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (value !== undefined && value !== null) element.setAttribute(name, value);
  }
  return put(element, children);
}

/** Replace an element's content. Lists are flattened, and null and false are skipped. */
export function put(element, ...children) {
  const kept = children.flat(Infinity).filter((child) => child !== false && child != null);
  element.replaceChildren(...kept);
  return element;
}

export const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const byId = (id) => document.getElementById(id);

export const note = (...text) => html("p", { class: "note" }, text);

export const heading = (...text) => html("h3", {}, text);

export const swatch = (background, kind = "") =>
  html("i", { class: `swatch ${kind}`, style: { background } });

/** One entry of a legend. */
export const entry = (...parts) => html("span", {}, parts);

/** Bring a select's options up to date in place, since replacing them would close an open list. */
export function offer(select, options) {
  options.forEach(([value, label], index) => {
    const option = select.options[index] ?? select.appendChild(html("option"));
    if (option.value !== String(value) || option.text !== label)
      Object.assign(option, { value, text: label });
  });
  select.length = options.length;
}

/** Make a row of buttons one tab stop, with the arrow keys, Home and End moving within it. */
export function rove(row, arrive = () => {}) {
  row.addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const buttons = [...row.querySelectorAll("button, [role=button]")];
    const at = buttons.indexOf(document.activeElement);
    const [before, after] = [at - 1, at + 1];
    const moves = { ArrowLeft: before, ArrowUp: before, ArrowRight: after, ArrowDown: after };
    const next = buttons[{ ...moves, Home: 0, End: buttons.length - 1 }[event.key]];
    if (!next) return;
    event.preventDefault();
    for (const button of buttons) button.tabIndex = button === next ? 0 : -1;
    next.focus();
    arrive(next);
  });
}

/** Write what is on the stage, and its legend, below it. */
export function caption(words, legend) {
  put(byId("tally"), words);
  put(byId("legend"), legend);
}
