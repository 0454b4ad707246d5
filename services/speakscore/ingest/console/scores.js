// Scores with their intervals, and what moved them.

import { scoreBar } from "./charts.js";
import { card, facts, fixed, h, list, quantity, signed, table, words } from "./dom.js";
import { playFrom } from "./speech.js";

export const tile = (label, value, ...details) =>
  h("div", { class: "card tile" }, h("span", {}, label), h("strong", {}, value), details);

export const interval = ({ low, high }, digits = 1) =>
  low != null && low < high && `90% interval ${fixed(low, digits)} to ${fixed(high, digits)}`;

export const scoreTile = (trait, score, detail) =>
  tile(words(trait), [fixed(score.value, 1), h("small", {}, ` / ${score.scale[1]}`)],
    scoreBar(trait, score), h("small", {}, detail));

export const levelTile = ({ level, low, high }) =>
  tile("CEFR level", level, h("small", {}, low === high ? "indicative" : `indicative; likely ${low} to ${high}`));

export function scoreTiles({ scores, settled, cefr }) {
  const detail = (trait, score) => {
    const machine = settled?.machine_scores?.[trait];
    const before = machine ? `; machine ${fixed(machine.value, 1)}` : "";
    if (settled?.raters[trait]) return `settled by ${settled.raters[trait]}${before}`;
    return settled && machine?.value !== score.value ? `follows the final rating${before}` : interval(score);
  };
  const [first, ...others] = Object.entries(scores).map(([trait, score]) => scoreTile(trait, score, detail(trait, score)));
  return h("div", { class: "grid tiles scores" }, first, cefr && levelTile(cefr), others);
}

// The places in the recording that a factor is about. Each plays from there.
function places({ words: indices, times }, spoken, audio) {
  const place = (label, start) => h("button", { class: "link", onclick: () => playFrom(audio, start) }, label);
  const listed = [
    ...indices.filter((index) => spoken[index]).map((index) => place(spoken[index].text, spoken[index].start_s)),
    ...times.map(([start, end]) => place(`${fixed(start, 1)}–${fixed(end, 1)}\u00a0s`, start)),
  ];
  return listed.length ? h("span", { class: "places" }, listed) : null;
}

function traitExplanation(trait, { baseline, factors }, result, audio) {
  const score = (result.settled?.machine_scores ?? result.scores)?.[trait];
  const row = (factor) => {
    const amount = (value) => quantity(value, factor.unit ?? "");
    return [
      factor.label,
      h("span", { class: factor.points < 0 && "lowered" }, signed(factor.points)),
      factor.value == null ? null : amount(factor.value).join(""),
      factor.usual && `${amount(factor.usual[0])[0]} to ${amount(factor.usual[1]).join("")}`,
      places(factor, result.transcript?.words ?? [], audio),
    ];
  };
  return h("details", { open: trait === "overall" },
    h("summary", {}, `${words(trait)} ${fixed(score?.value, 1)}, from a baseline of ${fixed(baseline, 1)}`),
    list(["Factor", "Points", "Measured", "Usual range", "Where"], factors.map(row)));
}

export function explanationCard(result, audio) {
  const { raised, lowered, weakest_words: weakest, traits } = result.explanation;
  const title = result.settled ? "Why the machine gave its own scores, before the final rating" : "Why";
  if (Object.keys(traits).length) {
    return card(title, Object.entries(traits).map(([trait, explained]) => traitExplanation(trait, explained, result, audio)));
  }
  return facts(title, [
    ["Raised the score", raised.join("; ")],
    ["Lowered it", lowered.join("; ")],
    ["Weakest words", weakest.join("; ")],
  ]);
}

export function measuresCard(measures, catalogue) {
  const rows = Object.entries(measures).map(([name, value]) => {
    const [amount, unit] = quantity(value, catalogue[name]?.unit);
    return [h("span", { title: name }, catalogue[name]?.label ?? words(name)), [amount, h("small", {}, unit)]];
  });
  const half = Math.ceil(rows.length / 2);
  const parts = [rows.slice(0, half), rows.slice(half)].filter((part) => part.length);
  return rows.length > 0 &&
    card("Measures", h("div", { class: "grid measures" }, parts.map((part) => table(["Measure", "Value"], part))));
}
