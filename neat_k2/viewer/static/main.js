// Wire the page's controls and keys to the explorer, and start it.

import { announce, dismiss, openDialog } from "explorer/dialog.js";
import { byId, html } from "explorer/dom.js";
import { Explorer } from "explorer/explorer.js";
import { ZOOM_FACTOR } from "explorer/lightbox.js";
import { VIEWS, limitDepth, noteArrival } from "explorer/route.js";
import { showEveryDigit } from "explorer/table.js";

const POLL_MS = 1000;

const explorer = new Explorer();
const { stage } = explorer;
const setDepth = (depth) => explorer.go({ depth: limitDepth(depth) });

const CLICKS = {
  back: () => history.back(),
  forward: () => history.forward(),
  "zoom-in": () => stage.view.zoom?.(ZOOM_FACTOR),
  "zoom-out": () => stage.view.zoom?.(1 / ZOOM_FACTOR),
  fit: () => stage.view.fit?.(),
  champion: () => explorer.centre(explorer.summary.champion),
  "other-run": () => explorer.chooseRun(Number(byId("other-run").value)),
  exact: () => {
    byId("exact").ariaPressed = byId("exact").ariaPressed !== "true";
    showEveryDigit(byId("exact").ariaPressed === "true");
  },
  advice: () => {
    byId("findings").hidden = !byId("findings").hidden;
    byId("advice").ariaExpanded = !byId("findings").hidden;
  },
  help: () => openDialog("Keys", byId("keys").content.cloneNode(true)),
  "left-out": () => {
    const lines = explorer.summary.left_out.map((line) => html("li", {}, line));
    openDialog("What this report leaves out", html("ul", {}, lines));
  },
};

const KEYS = {
  ...Object.fromEntries(VIEWS.map((view, index) => [index + 1, () => explorer.chooseView(view)])),
  "[": () => setDepth(explorer.route.depth - 1),
  "]": () => setDepth(explorer.route.depth + 1),
  "+": CLICKS["zoom-in"],
  "=": CLICKS["zoom-in"],
  "-": CLICKS["zoom-out"],
  0: CLICKS.fit,
  b: CLICKS.champion,
  x: CLICKS.exact,
  "?": CLICKS.help,
  ",": () => explorer.pickGeneration(explorer.generationIndex - 1),
  ".": () => explorer.pickGeneration(explorer.generationIndex + 1),
  "/": () => byId("key").focus(),
  g: () => byId("members").querySelector("[tabindex='0']")?.focus(),
  t: () => stage.takeKeys(),
  i: () => byId("tabs").querySelector("[tabindex='0']").focus(),
};

for (const [id, action] of Object.entries(CLICKS)) byId(id).addEventListener("click", action);
for (const button of document.querySelectorAll("[data-view]")) {
  button.addEventListener("click", () => explorer.chooseView(button.dataset.view));
}
byId("depth").addEventListener("input", (event) => setDepth(event.target.valueAsNumber));
byId("runs").addEventListener("change", (event) => explorer.chooseRun(Number(event.target.value)));
byId("follow").addEventListener("change", (event) =>
  event.target.checked ? explorer.follow() : explorer.browse(),
);

byId("search").addEventListener("submit", async (event) => {
  event.preventDefault();
  const typed = byId("key").value.trim();
  const digits = typed.replace(/[#,\s]/g, "");
  if (!/^\d{1,15}$/.test(digits)) {
    announce(`A genome's key is a whole number, such as ${explorer.focus}, not “${typed}”.`);
  } else if (await explorer.centre(Number(digits))) {
    byId("key").value = "";
    stage.takeKeys();
  }
});

addEventListener("keydown", (event) => {
  if (byId("explorer").hidden || byId("dialog").open) return;
  if (event.key === "Escape") {
    dismiss();
    return stage.takeKeys();
  }
  // AltGr and Option type brackets on many keyboards, so Alt does not rule out a shortcut.
  const chord = event.metaKey || (event.ctrlKey && !event.altKey);
  const typing = event.target.matches("#key, [type=number], select");
  if (chord || typing || !Object.hasOwn(KEYS, event.key)) return;
  event.preventDefault();
  KEYS[event.key]();
});

addEventListener("popstate", () => {
  noteArrival();
  explorer.arrive();
});

async function poll() {
  const started = performance.now();
  try {
    if (!document.hidden) await explorer.catchUp();
  } finally {
    // News of a very large run takes a while to make, and must not starve the run itself.
    setTimeout(poll, Math.max(POLL_MS, Math.min(10 * POLL_MS, 2 * (performance.now() - started))));
  }
}

await explorer.arrive();
if (!byId("excerpt")) setTimeout(poll, POLL_MS);
if (!byId("explorer").hidden && document.activeElement === document.body) stage.takeKeys();
