// The top of the page: which run this is, how it stands, and the verdict on it.

import { byId, html, offer, put } from "explorer/dom.js";
import { counted } from "explorer/format.js";

const origin = ({ parent, branched_after: after }) =>
  parent !== null && `continues run ${parent} after generation ${after}`;

const joined = (...parts) => parts.filter(Boolean).join(" · ");

/** The run that took over from the one in a summary, if that has stopped. */
export const continuation = ({ runs, run, status }) =>
  status === "running" ? undefined : runs.findLast((other) => other.parent === run);

export function describeRun({ summary, live }, following) {
  const { run, runs, status, champion } = summary;
  const own = runs.find((each) => each.id === run);
  const running = live && status === "running";
  const sizes = [
    counted(summary.generations, "generation"),
    counted(summary.genome_count, "genome"),
  ];
  put(byId("status"), joined(status, own.genome, ...sizes, origin(own)));
  byId("status").className = running ? "running" : "";
  byId("following").hidden = !running;
  byId("follow").checked = following;
  byId("left-out").hidden = live;

  const label = (each) => {
    const size = counted(each.generations, "generation");
    return joined(`Run ${each.id}`, each.status, each.genome, size, origin(each), each.started);
  };
  offer(
    byId("runs"),
    runs.map((each) => [each.id, label(each)]),
  );
  byId("runs").value = run;
  byId("runs").hidden = runs.length < 2;

  const heir = continuation(summary);
  const other = heir ?? (running ? null : runs.findLast((each) => each.status === "running"));
  byId("elsewhere").hidden = !live || !other;
  if (other) {
    put(byId("elsewhere").firstChild, `Run ${other.id} ${heir ? origin(heir) : "is running"}.`);
    byId("other-run").value = other.id;
  }

  byId("trouble").hidden = true;
  byId("empty").hidden = champion !== null;
  byId("explorer").hidden = byId("champion").disabled = byId("key").disabled = champion === null;
  describeVerdict(summary.verdict);
}

/** Say that nothing on the page is known to be current, until `describeRun` is called again. */
export function describeTrouble(error) {
  put(byId("trouble"), error.message).hidden = false;
  put(byId("status"), "not connected to the run").className = "lost";
  byId("following").hidden = byId("elsewhere").hidden = true;
}

let shownVerdict;

function describeVerdict(verdict) {
  if (JSON.stringify(verdict) === shownVerdict) return;
  shownVerdict = JSON.stringify(verdict);
  byId("verdict").hidden = !verdict;
  if (!verdict) return;
  const { headline, findings } = verdict;
  const finding = (words) => html("li", {}, words);
  put(byId("headline"), headline);
  put(byId("findings"), findings.map(finding));
  byId("advice").hidden = !findings.length;
}
