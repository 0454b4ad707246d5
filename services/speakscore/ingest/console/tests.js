// The list of tests, and one test's report.

import { fileUrl, get, hasRole, query, send } from "./api.js";
import { action, badge, banner, card, facts, field, fixed, form, h, heading, list, metadataFacts, note, number, select, signed, when, words } from "./dom.js";
import { answerLink, candidateLink, filterBy, nextPage, pageLink } from "./links.js";
import { interval, levelTile, scoreTile, tile } from "./scores.js";

const POLL_MS = 3000;

const figure = ({ total, ability }) => (total ? fixed(total.value, 1) : signed(ability?.value));

const state = (report) => [badge(report.status), report.provisional && badge("provisional")];

const passBadge = ({ passed }) => passed != null && badge(passed ? "pass" : "fail");

const verdict = ({ decision }) => decision && [passBadge(decision), decision.band, " ", decision.borderline && badge("borderline")];

export const testList = (reports) =>
  list(["Started", "Status", "Speaker", "Form", "Result", "Decision", "CEFR"], reports.map((report) => [
    h("a", { href: pageLink("test", { id: report.id }) }, when(report.created_at)),
    state(report), candidateLink(report.speaker), report.form, figure(report), verdict(report), report.cefr?.level,
  ]));

export async function testsPage({ cursor, ...chosen }) {
  const { speaker, form: formId, provisional } = chosen;
  const [page, forms] = await Promise.all(
    [`v1/tests?${query({ speaker_contains: speaker, form: formId, provisional, cursor })}`, "v1/forms"].map(get),
  );
  const formIds = Object.fromEntries([["", "any"], ...forms.map(({ id }) => [id, id])]);
  return [
    heading("Tests"),
    card(null,
      form({ class: "filters" }, filterBy("tests"),
        field("Speaker, or part of the id", h("input", { name: "speaker", value: speaker })),
        field("Form", select("form", formIds, formId)),
        field("Result", select("provisional", { "": "any", true: "provisional", false: "final" }, provisional)),
        h("button", {}, "Find")),
      page.items.length
        ? testList(page.items)
        : note(Object.values(chosen).some(Boolean) ? "No test matches these filters." : "No tests yet."),
      nextPage("tests", chosen, page.next_cursor)),
  ];
}

function outcomeTiles(report) {
  const { total, ability, decision, cefr, traits } = report;
  const { overall: _, ...others } = traits;
  return h("div", { class: "grid tiles scores" },
    total && scoreTile("total", { ...total, low: total.low ?? total.value, high: total.high ?? total.value, scale: [0, 100] }, interval(total)),
    ability && tile("Ability", figure(report), h("small", {}, interval(ability, 2)), !ability.calibrated && h("small", {}, "uncalibrated items")),
    decision?.passed != null && tile("Decision", passBadge(decision), h("small", {}, `pass mark ${number(decision.pass_mark)}`)),
    decision?.band && tile("Band", h("span", { class: "name" }, decision.band)),
    cefr && levelTile(cefr),
    Object.entries(others).map(([trait, score]) => scoreTile(trait, score, interval(score))));
}

function turnsCard({ turns, provisional_reasons: reasons }) {
  const waits = (turn) => reasons.filter((reason) => reason.turns.includes(turn)).map(({ code }) => badge(code));
  return card("Answers", list(["Turn", "Item", "Kind", "State", "Flags", "Credit", "Weight"], turns.map((turn) => [
    turn.response_id ? h("a", { href: answerLink(turn.response_id) }, `Answer ${turn.turn}`) : turn.turn,
    turn.item_id, words(turn.kind),
    [badge(turn.state), waits(turn.turn), turn.reason && words(turn.reason)],
    turn.flags.map(words).join(", ") || null,
    turn.credit == null ? null : `${Math.round(100 * turn.credit)}%`,
    turn.weight,
  ])));
}

const canBeReopened = ({ stop_reason, provisional_reasons: reasons }) =>
  stop_reason === "expired" || (stop_reason !== null && reasons.some(({ code }) => code === "technical"));

// Reopens a test that expired or that faults spoiled. The link is shown this once.
function reopening(path) {
  const reopen = async () => {
    const { link } = await send("POST", `${path}/link`, {});
    place.replaceChildren(field("The test is open again. Give the candidate this link", h("input", { readonly: true, value: link })));
  };
  const place = card(null, h("div", {}, action("Reopen the test", reopen)));
  return place;
}

export async function testPage({ id }, again, signal) {
  const path = `v1/tests/${encodeURIComponent(id)}`;
  const report = await get(path);
  if (!report.stop_reason) again(POLL_MS);
  const printable = report.stop_reason && (await fileUrl(`${path}/report.html`, signal));
  const rates = report.rates.map(({ name, share, meaning }) =>
    h("div", {}, `${Math.round(100 * share)}% ${name}`, meaning !== name && `: ${meaning}`));
  return [
    heading(["Test ", h("code", {}, id), state(report)],
      printable && h("a", { href: printable, target: "_blank" }, "Printable report")),
    report.provisional_reasons.map(({ detail }) => banner("Provisional", words(detail))),
    canBeReopened(report) && hasRole("full") && reopening(path),
    outcomeTiles(report),
    turnsCard(report),
    facts("About this test", [
      ["Speaker", candidateLink(report.speaker)],
      ["Group", report.group],
      ["Form", report.form && `${report.form}, version ${report.form_version} (${report.mode})`],
      ["Started", when(report.created_at)],
      ["The result rates", rates.length ? rates : null],
      ["Borderline at", report.decision?.nearest_cut],
      ["Notes", report.notes.join(" ")],
      ...metadataFacts(report.metadata),
    ]),
  ];
}
