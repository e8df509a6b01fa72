// The page's one dialog, and its one line for passing messages.

import { byId, put } from "explorer/dom.js";

const MESSAGE_SECONDS = 8;
let timer;

export function openDialog(title, ...content) {
  put(byId("dialog-title"), title);
  put(byId("dialog-body"), content);
  byId("dialog").showModal();
}

export function announce(text) {
  put(byId("message"), text).hidden = false;
  clearTimeout(timer);
  timer = setTimeout(dismiss, MESSAGE_SECONDS * 1000);
}

export const complain = (error) => announce(error.message);

export function dismiss() {
  byId("message").hidden = true;
}
