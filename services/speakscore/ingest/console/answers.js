import { get, query } from "./api.js";
import { badge, card, field, fixed, form, h, heading, note, number, table, when, words } from "./dom.js";

const STATUSES = ["queued", "processing", "scored", "unscorable", "failed"];

export const answerLink = (id, review) => `#/answer?${query({ id, review })}`;

const nextPage = (page, parameters, cursor) =>
  cursor && h("a", { class: "more", href: `#/${page}?${query({ ...parameters, cursor })}` }, "Next page");

function summary({ scores, reason }) {
  if (!scores) return reason && words(reason.code);
  const [trait, { value }] = Object.entries(scores)[0];
  return `${trait} ${fixed(value, 1)}`;
}

export async function answersPage({ status, speaker, item_id, cursor }) {
  const filters = { status, speaker, item_id };
  const page = await get(`v1/responses?${query({ ...filters, cursor, limit: 50 })}`);
  const filter = (data) => {
    const { id, ...chosen } = Object.fromEntries(data);
    location.hash = id.trim() ? answerLink(id.trim()) : `#/answers?${query(chosen)}`;
  };
  const options = STATUSES.map((name) => h("option", { selected: name === status }, name));
  return [
    heading("Answers"),
    card(null,
      form({ class: "row" }, filter,
        field("Status", h("select", { name: "status" }, h("option", { value: "" }, "any"), options)),
        field("Speaker", h("input", { name: "speaker", value: speaker })),
        field("Item", h("input", { name: "item_id", value: item_id })),
        field("Answer id", h("input", { name: "id" })),
        h("button", {}, "Find")),
      page.items.length
        ? table(["Received", "Status", "Result", "Speaker", "Item", "Transcript"], page.items.map((result) => [
            h("a", { href: answerLink(result.id) }, when(result.created_at)),
            [badge(result.status), result.needs_review && badge("flagged")],
            summary(result), result.speaker, result.item_id,
            h("span", { class: "clipped" }, result.transcript?.text),
          ]))
        : note("No answers. ", h("a", { href: "#/try" }, "Record one.")),
      nextPage("answers", filters, page.next_cursor)),
  ];
}

export async function reviewPage({ why, cursor }) {
  const queue = await get(`v1/review?${query({ why, cursor })}`);
  const choice = (value, label, count) =>
    h("a", { href: `#/review?${query({ why: value })}`, "aria-current": value === why && "true" },
      `${label} ${number(count)}`);
  return [
    heading("Review queue",
      h("div", { class: "choices" },
        choice(undefined, "All", queue.flagged + queue.audit),
        choice("flagged", "Flagged", queue.flagged),
        choice("audit", "Audit", queue.audit))),
    card(null,
      note("A flagged answer waits for a final rating. An audit answer was drawn at random, and any rating clears it."),
      queue.items.length
        ? table(["Received", "Why", "Flags", "Speaker", "Item"], queue.items.map((entry) => [
            h("a", { href: answerLink(entry.id, entry.why) }, when(entry.created_at)),
            badge(entry.why),
            entry.flags.map(({ code }) => words(code)).join(", ") || null,
            entry.speaker, entry.item_id,
          ]))
        : note("Nothing is waiting."),
      nextPage("review", { why }, queue.next_cursor)),
  ];
}
