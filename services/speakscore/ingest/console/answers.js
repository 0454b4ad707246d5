import { get, hasRole, query } from "./api.js";
import { badge, card, field, fixed, form, h, heading, list, note, select, when, words } from "./dom.js";
import { answerLink, candidateLink, filterBy, nextPage } from "./links.js";

const STATUSES = ["unfinished", "queued", "processing", "scored", "unscorable", "failed"];

function summary({ scores, reason, cefr }) {
  if (!scores) return reason && words(reason.code);
  const trait = "overall" in scores ? "overall" : Object.keys(scores)[0];
  return `${trait} ${fixed(scores[trait].value, 1)}${cefr ? `, ${cefr.level}` : ""}`;
}

export const answerList = (results) =>
  list(["Received", "Status", "Result", "Speaker", "Group", "Item", "Transcript"], results.map((result) => [
    h("a", { href: answerLink(result.id) }, when(result.created_at)),
    [badge(result.status), result.needs_review && badge("flagged"), result.settled && badge("settled")],
    summary(result), candidateLink(result.speaker), result.group, result.item_id,
    result.transcript && h("span", { class: "clipped" }, result.transcript.text),
  ]));

// The moment at which a day of the viewer's calendar begins, or `later` days after it.
function startOf(day, later = 0) {
  const [year, month, date] = day.split("-").map(Number);
  return new Date(year, month - 1, date + later).toISOString();
}

export async function answersPage({ cursor, ...chosen }) {
  const { status, speaker, group, item_id, flag, from, to } = chosen;
  const filters = {
    status, group, item_id, flag,
    speaker_contains: speaker,
    created_since: from && startOf(from),
    created_before: to && startOf(to, 1),
  };
  const [page, flags] = await Promise.all([`v1/responses?${query({ ...filters, cursor, limit: 50 })}`, "v1/flags"].map(get));
  const choice = (name, codes, chosenCode) =>
    select(name, Object.fromEntries([["", "any"], ...codes.map((code) => [code, words(code)])]), chosenCode);
  const find = (data) => {
    const id = data.get("id").trim();
    if (id) location.hash = answerLink(id);
    else filterBy("answers")(data);
  };
  const nothing = Object.values(filters).some(Boolean)
    ? note("No answer matches these filters. ", h("a", { href: "#/answers" }, "Show all."))
    : note("No answers yet. ", hasRole("full") && h("a", { href: "#/try" }, "Record one."));
  return [
    heading("Answers"),
    card(null,
      form({ class: "filters" }, find,
        field("Speaker, or part of the id", h("input", { name: "speaker", value: speaker })),
        field("Status", choice("status", STATUSES, status)),
        field("Flag", choice("flag", flags, flag)),
        field("Group", h("input", { name: "group", value: group })),
        field("Item", h("input", { name: "item_id", value: item_id })),
        field("From", h("input", { name: "from", type: "date", value: from, max: "9998-12-31" })),
        field("To", h("input", { name: "to", type: "date", value: to, max: "9998-12-31" })),
        field("Answer id", h("input", { name: "id" })),
        h("button", {}, "Find")),
      page.items.length ? answerList(page.items) : nothing,
      nextPage("answers", chosen, page.next_cursor)),
  ];
}
