import { get, hasRole, query } from "./api.js";
import { openNext, raterField, raterName, REASONS, rememberRater } from "./claims.js";
import { badge, card, facts, form, h, heading, list, note, notify, number, when, words } from "./dom.js";
import { answerLink, nextPage, pageLink } from "./links.js";

const LABELS = { flagged: "Flagged", borderline: "Borderline", third: "Third rating", second: "Second rating", audit: "Audit" };

export async function reviewPage({ why, cursor }) {
  const queue = await get(`v1/review?${query({ why, cursor })}`);
  const rates = hasRole("full", "rater");
  const inUse = Object.keys(LABELS).filter((name) => queue[name] || name === why);
  const choice = (value, label, count) =>
    h("a", { href: pageLink("review", { why: value }), "aria-current": value === why && "true" },
      `${label} ${number(count)}`);
  const start = async (data) => {
    rememberRater(data);
    if (!(await openNext(why ?? "all"))) {
      notify(`Nothing is left for ${raterName()}: the rest is rated or skipped by you, or in another rater's hands.`);
    }
  };
  const columns = ["Received", "Why", "Flags", "Item", "Being rated by", ...(hasRole("rater") ? [] : ["Speaker"])];
  const row = (entry) => [
    h("a", { href: answerLink(entry.id, rates ? (why ?? "all") : null) }, when(entry.created_at)),
    badge(entry.why),
    entry.flags.map(({ code }) => words(code)).join(", ") || null,
    entry.item_id, entry.claimed_by, entry.speaker,
  ].slice(0, columns.length);
  return [
    heading("Review queue",
      h("div", { class: "choices" },
        choice(undefined, "All", queue.total), inUse.map((name) => choice(name, LABELS[name], queue[name])))),
    card(null,
      queue.items.length
        ? [
            rates && form({ class: "row" }, start, raterField(), h("button", {}, "Rate the next answer")),
            list(columns, queue.items.map(row)),
          ]
        : note("Nothing is waiting."),
      nextPage("review", { why }, queue.next_cursor)),
    facts("Why an answer waits", inUse.map((name) => [badge(name), REASONS[name]])),
  ];
}
