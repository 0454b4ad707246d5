// The search for a candidate, and all that is stored about one.

import { answerList } from "./answers.js";
import { get, hasRole, query, send } from "./api.js";
import { action, card, field, form, h, heading, note, notify, number, table } from "./dom.js";
import { candidateLink, filterBy, pageLink } from "./links.js";
import { testList } from "./tests.js";

export async function candidatesPage({ search }) {
  const { items, total } = await get(`v1/speakers?${query({ search })}`);
  return [
    heading("Candidates"),
    card(null,
      form({ class: "row" }, filterBy("candidates"),
        field("Speaker, or part of the id", h("input", { name: "search", value: search })),
        h("button", {}, "Find")),
      items.length
        ? table(["Speaker", "Answers", "Tests"],
            items.map(({ speaker, answers, tests }) => [candidateLink(speaker), number(answers), number(tests)]))
        : note(search ? "No speaker's id has that in it." : "No answer or test names its speaker yet."),
      total > items.length && note(`These are the first ${items.length} of ${number(total)}. Search to see the others.`)),
  ];
}

export async function candidatePage({ speaker }) {
  if (!speaker) return candidatesPage({});
  const [tests, answers] = await Promise.all(["tests", "responses"].map((part) => get(`v1/${part}?${query({ speaker })}`)));
  const erase = async () => {
    if (!confirm(`Erase every answer, recording, rating and test of ${speaker}? This cannot be undone.`)) return;
    await send("DELETE", `v1/speakers/${encodeURIComponent(speaker)}`);
    notify(`Erased ${speaker}.`);
    location.hash = "#/candidates";
  };
  const part = (title, page, { items, next_cursor: more }, draw) =>
    card(title,
      items.length ? draw(items) : note(`No ${page}.`),
      more && h("a", { class: "more", href: pageLink(page, { speaker }) }, "More"));
  const stored = tests.items.length + answers.items.length > 0;
  return [
    heading(`Candidate ${speaker}`, stored && hasRole("full") && action("Erase this candidate", erase, { class: "quiet danger" })),
    part("Tests", "tests", tests, testList),
    part("Answers", "answers", answers, answerList),
  ];
}
