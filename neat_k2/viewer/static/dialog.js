// The page's one dialog, and its one line for messages.

import { byId, put } from "explorer/dom.js";

const MESSAGE_SECONDS = 6;
let timer;

export function openDialog(title, ...content) {
  put(byId("dialog-title"), title);
  put(byId("dialog-body"), content);
  byId("dialog").showModal();
}

/** Show an error's message for a while, or for good if the page has nothing else to show. */
export function complain(error) {
  put(byId("message"), error.message).hidden = false;
  clearTimeout(timer);
  if (!byId("explorer").hidden) timer = setTimeout(dismiss, MESSAGE_SECONDS * 1000);
}

export function dismiss() {
  byId("message").hidden = true;
}
