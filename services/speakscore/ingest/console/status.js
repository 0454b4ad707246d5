// Says above every page when a part of the service has stopped, or the page's figures are out of date.

import { get, hasRole } from "./api.js";
import { badge, banner, card, duration, h, note, number, table, when } from "./dom.js";

const POLL_MS = 5000;
const TIMEOUT_MS = 10_000;
const OLD_AFTER_MS = 120_000;
// For each page, the monitor's tasks that its figures come from.
const SOURCES = { overview: ["activity", "drift", "agreement"], drift: ["drift"], agreement: ["agreement"] };

function stageBanner({ stage, state, waiting }) {
  const cause = state === "stopped" ? "It has no worker for its queue" : "Its workers take no work";
  return banner(`The ${stage} stage has ${state}`, `${cause}. Waiting: ${number(waiting)}.`, "bad");
}

function troubles({ stages, stale_tasks: stale }, page) {
  const late = (SOURCES[page] ?? []).filter((task) => stale.includes(task));
  return [
    stages.filter(({ stage, state, waiting }) => state !== "ok" && (stage !== "callbacks" || waiting)).map(stageBanner),
    stale.includes("sweep")
      ? banner("The monitor has not reported lately", "charts, drift and agreement are not being updated.")
      : late.length > 0 && banner("Out of date", `the monitor has not renewed ${late.join(" or ")} lately.`),
  ];
}

export const stagesCard = ({ stages, whole_service: whole }) =>
  card("Stages",
    table(["Stage", "State", "Workers", "Waiting", "In progress", "Oldest"], stages.map((stage) => [
      stage.stage, badge(stage.state), number(stage.workers), number(stage.waiting), number(stage.in_progress),
      duration(stage.oldest_s),
    ])),
    note(whole ? "The work of all tenants, with rescoring." : "This tenant's work, with rescoring. The workers serve all tenants."));

let shown = null; // the page that is on the screen
let status = null;
let silent = false;

function draw() {
  const { page, at, refresh } = shown ?? {};
  const old = refresh && Date.now() - at > OLD_AFTER_MS;
  const next = h("div", {}, shown && [
    silent
      ? banner("The service does not answer", `this page is from ${when(at)}.`, "bad")
      : [status && troubles(status, page),
         old && banner("Not refreshed", [`this page is from ${when(at)}. `, h("button", { class: "link", onclick: refresh }, "Refresh")])],
  ]);
  const node = document.querySelector("#status");
  if (next.textContent !== node.textContent) node.replaceChildren(...next.children);
}

async function poll() {
  if (!shown || !hasRole("full", "read")) return;
  const timeout = new Promise((resolve) => setTimeout(resolve, TIMEOUT_MS, null));
  status = await Promise.race([get("v1/status").catch(() => null), timeout]);
  silent = !status;
}

// `refresh` draws the page anew. A page that would lose the user's input by that has none.
export function pageDrawn(page, refresh) {
  const first = !shown;
  shown = page ? { page, refresh, at: Date.now() } : null;
  if (!shown) [status, silent] = [null, false];
  draw();
  if (first) poll().then(draw);
}

(async function keepWatching() {
  await poll();
  draw();
  setTimeout(keepWatching, POLL_MS);
})();
