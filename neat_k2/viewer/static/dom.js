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

/** Make a function that awaits a promise, and gives undefined if a later call has overtaken it. */
export function latestOnly() {
  let latest;
  return async (promise) => {
    latest = promise;
    try {
      const result = await promise;
      return latest === promise ? result : undefined;
    } catch (error) {
      if (latest === promise) throw error;
    }
  };
}

/** Make a row of buttons one tab stop, with the arrow keys, Home and End moving within it. */
export function rove(row, arrive = () => {}) {
  row.addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const buttons = [...row.querySelectorAll("button")];
    const at = buttons.indexOf(document.activeElement);
    const moves = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: buttons.length - 1 };
    const next = buttons[moves[event.key]];
    if (!next) return;
    event.preventDefault();
    for (const button of buttons) button.tabIndex = button === next ? 0 : -1;
    next.focus();
    arrive(next);
  });
}
