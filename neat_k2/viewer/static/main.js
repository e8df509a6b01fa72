// Wire the page's controls and keys to the explorer, and start it.

import { complain, dismiss, openDialog } from "explorer/dialog.js";
import { byId, html } from "explorer/dom.js";
import { Explorer } from "explorer/explorer.js";
import { VIEWS, limitDepth, writeRoute } from "explorer/route.js";

const POLL_MS = 1000;
const ZOOM_STEP = 1.3;

const explorer = new Explorer();
const { tree, generations } = explorer;
const setDepth = (depth) => explorer.go({ depth: limitDepth(depth) }, { replace: true });

const CLICKS = {
  back: () => history.back(),
  forward: () => history.forward(),
  "zoom-in": () => tree.camera.zoom(ZOOM_STEP),
  "zoom-out": () => tree.camera.zoom(1 / ZOOM_STEP),
  fit: () => tree.frame(true),
  best: () => explorer.go({ key: explorer.summary.best }),
  help: () => openDialog("Keys", byId("keys").content.cloneNode(true)),
  "left-out": () => {
    const lines = explorer.summary.left_out.map((line) => html("li", {}, line));
    openDialog("What this report leaves out", html("ul", {}, lines));
  },
};

const KEYS = {
  ...Object.fromEntries(VIEWS.map((view, index) => [index + 1, () => explorer.go({ view })])),
  "[": () => setDepth(explorer.route.depth - 1),
  "]": () => setDepth(explorer.route.depth + 1),
  "+": CLICKS["zoom-in"],
  "=": CLICKS["zoom-in"],
  "-": CLICKS["zoom-out"],
  0: CLICKS.fit,
  b: CLICKS.best,
  "?": CLICKS.help,
  ",": () => generations.step(-1),
  ".": () => generations.step(1),
  "/": () => byId("key").focus(),
  g: () => byId("members").querySelector("[tabindex='0']")?.focus(),
  t: () => byId("tree").focus(),
  i: () => byId("tabs").querySelector("[tabindex='0']").focus(),
};

for (const [id, action] of Object.entries(CLICKS)) byId(id).addEventListener("click", action);
for (const button of byId("views").children) {
  button.addEventListener("click", () => explorer.go({ view: button.dataset.view }));
}
byId("depth").addEventListener("input", (event) => setDepth(event.target.valueAsNumber));
byId("follow").addEventListener("change", (event) => event.target.checked && explorer.follow());
byId("runs").addEventListener("change", (event) => {
  writeRoute({ run: event.target.value }, false);
  explorer.arrive();
});

byId("search").addEventListener("submit", async (event) => {
  event.preventDefault();
  const typed = byId("key").value.trim();
  const digits = typed.replace(/[#,\s]/g, "");
  if (!/^\d{1,15}$/.test(digits)) {
    complain(
      new Error(
        `A genome's key is a whole number, such as ${explorer.summary.best}, not “${typed}”.`,
      ),
    );
  } else if (await explorer.go({ key: Number(digits) })) {
    byId("key").value = "";
    byId("tree").focus();
  }
});

addEventListener("keydown", (event) => {
  if (byId("explorer").hidden || byId("dialog").open) return;
  if (event.key === "Escape") {
    dismiss();
    return byId("tree").focus();
  }
  // AltGr and Option type brackets on many keyboards, so Alt does not rule out a shortcut.
  const chord = event.metaKey || (event.ctrlKey && !event.altKey);
  if (chord || event.target === byId("key") || !Object.hasOwn(KEYS, event.key)) return;
  event.preventDefault();
  KEYS[event.key]();
});

addEventListener("popstate", () => explorer.arrive());
// A phone's address bar changes the height at every scroll, which should not undo a zoom.
let width = innerWidth;
addEventListener("resize", () => {
  if (tree.chart && innerWidth !== width) tree.frame();
  width = innerWidth;
});

async function poll() {
  if (!document.hidden) await explorer.catchUp().catch(complain);
  setTimeout(poll, POLL_MS);
}

await explorer.arrive();
document.body.ariaBusy = false;
byId("tree").focus({ preventScroll: true });
if (explorer.source?.live) setTimeout(poll, POLL_MS);
