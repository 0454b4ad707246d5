// The form that rates an answer, and the ratings that it has.

import { answerPath, get, hasRole, send } from "./api.js";
import { openNext, raterField, raterName, rememberRater, skip } from "./claims.js";
import { action, card, field, form, h, note, notify, number, table, words } from "./dom.js";

// What was typed for each answer and not yet saved. It outlasts a redraw, and signing in again.
const drafts = new Map();

function keepDraft(id, node) {
  const inputs = [...node.querySelectorAll("input[name], textarea")];
  const property = (input) => (input.type === "checkbox" ? "checked" : "value");
  for (const input of inputs) input[property(input)] = drafts.get(id)?.[input.name] ?? input[property(input)];
  node.addEventListener("input", ({ target }) =>
    drafts.set(id, { ...drafts.get(id), [target.name]: target[property(target)] }));
  return node;
}

const numberBox = (name, placeholder) => h("input", { name, inputmode: "decimal", autocomplete: "off", placeholder });

// A box's number, or null if it is empty. A decimal comma and full-width digits are read too.
function typedNumber(data, name, label) {
  const typed = data.get(name).normalize("NFKC").trim();
  const value = Number(typed.replace(",", "."));
  if (!Number.isFinite(value)) throw new Error(`"${typed}" is not a number. Check the box for ${label}.`);
  return typed === "" ? null : value;
}

function readMarks(data, traits) {
  const [scores, scales] = [new Map(), new Map(Object.entries(traits))];
  for (const trait of scales.keys()) scores.set(trait, typedNumber(data, `score:${trait}`, trait));
  const other = data.get("trait").trim();
  const [value, low, high] = ["value", "low", "high"].map((name) => typedNumber(data, name, "the other trait"));
  if (!other !== (value === null)) throw new Error("Another trait needs both its name and its score.");
  if (other) {
    scores.set(other, value);
    if (low !== null && high !== null) scales.set(other, [low, high]);
    else if (low !== null || high !== null || (data.has("final") && !scales.has(other))) {
      throw new Error(`Give both ends of the scale for ${other}.`);
    }
  }
  const given = [...scores].filter(([, score]) => score !== null);
  if (!given.length) throw new Error("Give a score for at least one trait.");
  const scaled = given.filter(([trait]) => scales.has(trait));
  for (const [trait, score] of scaled) {
    const [least, most] = scales.get(trait);
    if (score < least || score > most) throw new Error(`${trait} runs from ${least} to ${most}, so it cannot be ${score}.`);
  }
  return {
    scores: Object.fromEntries(given),
    scales: Object.fromEntries(scaled.map(([trait]) => [trait, scales.get(trait)])),
  };
}

// The deciding trait comes first. A scored answer offers the traits that it has, and any other all of its model's.
function traitsToRate({ scores, settled }, { traits, deciding_trait: deciding }) {
  const scored = settled && !settled.machine_scores ? null : scores;
  const offered = Object.entries(traits).filter(([trait]) => !scored || trait === deciding);
  const all = { ...Object.fromEntries(offered) };
  for (const [trait, { scale }] of Object.entries(scores ?? {})) all[trait] = scale;
  return deciding in all ? { [deciding]: all[deciding], ...all } : all;
}

export function ratingCard(result, task, { review, why, blind }, again) {
  const { id, revision } = result;
  const traits = traitsToRate(result, task);
  const rate = async (data) => {
    rememberRater(data);
    const json = { ...readMarks(data, traits), rater: raterName(), revision, final: data.has("final") };
    if (data.get("comment").trim()) json.comment = data.get("comment");
    try {
      await send("POST", `${answerPath(id)}/ratings`, json);
    } catch (error) {
      if (error.code !== "revision_passed") throw error;
      notify("Not saved: the answer changed after you opened it. Someone may have settled it.", "bad");
      return again();
    }
    drafts.delete(id);
    const marks = Object.entries(json.scores).map(([trait, value]) => `${trait} ${value}`).join(", ");
    const unsettled = json.final && (await get(`${answerPath(id)}/task`)).waits_for;
    const rest = unsettled ? ` The answer stays in review until you rate ${task.deciding_trait} too.` : "";
    notify(`Saved${json.final ? " as final" : ""}: ${marks}.${rest}`, unsettled ? "warn" : "good");
    await (review && !unsettled ? openNext(review) : again());
  };
  const submit = async (data, button) => {
    if (button?.name !== "skip") return rate(data);
    rememberRater(data);
    await skip(id);
    notify("Skipped. It stays in the queue for the other raters.");
    await openNext(review);
  };
  const known = Object.keys(traits).length > 0;
  return card("Rate this answer",
    keepDraft(id, form({ class: "rating" }, submit,
      raterField(),
      h("div", { class: "grid halves" },
        Object.entries(traits).map(([trait, [low, high]]) =>
          field(words(trait), numberBox(`score:${trait}`, trait === "correct" ? "1 right, 0 wrong" : `${low} to ${high}`)))),
      h("details", { open: !known || Boolean(drafts.get(id)?.trait) }, h("summary", {}, known ? "Another trait" : "Trait"),
        h("div", { class: "grid halves" },
          field("Trait name", h("input", { name: "trait", maxlength: 200 })),
          field("Its score", numberBox("value")),
          field("Scale from", numberBox("low")),
          field("Scale to", numberBox("high")))),
      field("Comment", h("textarea", { name: "comment", rows: 2, maxlength: 10_000 })),
      !(blind && hasRole("rater")) && h("label", { class: "check" },
        h("input", { type: "checkbox", name: "final", checked: Boolean(why) && !blind }),
        "Final: replace the result and send a callback"),
      h("div", { class: "buttons" },
        h("button", {}, "Save rating"), why && h("button", { name: "skip", class: "quiet" }, "Skip")))));
}

export function ratingsCard(id, ratings, again) {
  const remove = (rater, marks) => async () => {
    const effect = marks.some(({ final }) => final) ? " It is final, so the result changes and a callback is sent." : "";
    if (!confirm(`Remove the rating by ${rater}?${effect}`)) return;
    await send("DELETE", `${answerPath(id)}/ratings/${encodeURIComponent(rater)}`);
    notify(`Removed the rating by ${rater}.`);
    again();
  };
  const row = ([rater, marks]) => [
    [rater, hasRole("full") && h("div", {}, action("Remove", remove(rater, marks), { class: "link" }))],
    [
      marks.map(({ trait, value, final }) => h("div", {}, `${words(trait)} ${number(value)}`, final && " (final)")),
      marks[0].comment && note(marks[0].comment),
    ],
  ];
  return ratings.length > 0 &&
    card("Ratings", table(["Rater", "Scores"], [...Map.groupBy(ratings, ({ rater }) => rater)].map(row)));
}
