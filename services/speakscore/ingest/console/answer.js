import { get, request } from "./api.js";
import { legend, scoreBar } from "./charts.js";
import { badge, card, duration, fixed, h, heading, note, quantity, table, when, words } from "./dom.js";
import { ratingCard } from "./rating.js";

const SILENCE_S = 0.15;
const LONG_PAUSE_S = 0.5;
const POLL_MS = 700;
const WORD_TONES = [
  { from: 8, tone: "good", label: "8 to 10" },
  { from: 5, tone: "warn", label: "5 to 8" },
  { from: -Infinity, tone: "bad", label: "under 5" },
];

const toneOf = (score) => (score == null ? "" : WORD_TONES.find(({ from }) => score >= from).tone);
const scoreHint = (score) => score != null && `Word score ${fixed(score, 1)}`;

function player(path, signal) {
  const onerror = () =>
    audio.replaceWith(note("This browser cannot play the file. ", h("a", { href: audio.src, download: "answer" }, "Save it")));
  const audio = h("audio", { controls: true, onerror });
  request(`${path}/audio`)
    .then((response) => response.blob())
    .then((blob) => {
      if (signal.aborted) return;
      audio.src = URL.createObjectURL(blob);
      signal.addEventListener("abort", () => URL.revokeObjectURL(audio.src));
    })
    .catch((error) => audio.replaceWith(note(`No audio to play. ${error.message}`)));
  return audio;
}

function transcript(spoken, audio) {
  const buttons = spoken.map(({ text, score, start_s: start }) => {
    const onclick = () => {
      audio.currentTime = start;
      audio.play();
    };
    return h("button", { class: `word ${toneOf(score)}`, title: scoreHint(score), onclick }, text);
  });
  audio.addEventListener("timeupdate", () => {
    const now = audio.currentTime;
    spoken.forEach((word, index) => buttons[index].classList.toggle("now", word.start_s <= now && now < word.end_s));
  });
  const pauseBefore = (index) => {
    const gap = index && spoken[index].start_s - spoken[index - 1].end_s;
    return gap >= SILENCE_S && h("span", { class: `pause ${gap >= LONG_PAUSE_S ? "long" : ""}` }, `${fixed(gap, 1)} s`);
  };
  return [
    h("p", { class: "words transcript" }, buttons.map((button, index) => [pauseBefore(index), button])),
    spoken.some(({ score }) => score != null) && legend(WORD_TONES),
  ];
}

function readingCard({ completeness, words: expected, insertions }) {
  const insertedBefore = (index) =>
    insertions.filter(({ before }) => before === index).map(({ text }) => h("ins", { class: "word" }, `+ ${text}`));
  return card(`The text: ${Math.round(completeness * 100)}% read`,
    h("p", { class: "words reading" },
      expected.map(({ text, miscue, score, heard }, index) => [
        insertedBefore(index),
        h("span", { class: `word ${miscue ?? toneOf(score)}`, title: miscue ?? scoreHint(score) },
          text, heard && h("small", {}, ` → ${heard}`)),
      ]),
      insertedBefore(expected.length)));
}

function scoreCards({ scores, settled }) {
  const machine = settled?.machine_scores;
  return h("div", { class: "grid tiles scores" },
    Object.entries(scores).map(([trait, score]) =>
      h("div", { class: "card tile" },
        h("span", {}, trait),
        h("strong", {}, fixed(score.value, 1), h("small", {}, ` / ${score.scale[1]}`)),
        scoreBar(trait, score),
        h("small", {},
          settled?.raters[trait]
            ? `settled by ${settled.raters[trait]}; machine ${fixed(machine?.[trait]?.value, 1)}`
            : `90% interval ${fixed(score.low, 1)} to ${fixed(score.high, 1)}`))));
}

function factsCard(title, facts) {
  const given = facts.filter(([, value]) => value != null && value !== "");
  return given.length > 0 && card(title, h("dl", {}, given.map(([label, value]) => [h("dt", {}, label), h("dd", {}, value)])));
}

const explanationCard = ({ raised, lowered, weakest_words: weakest }) =>
  factsCard("Why", [
    ["Raised the score", raised.join("; ")],
    ["Lowered it", lowered.join("; ")],
    ["Weakest words", weakest.join("; ")],
  ]);

const itemCard = (item) =>
  factsCard(`The item: ${words(item.kind)}`, [
    ["Mark", item.correct == null ? null : badge(item.correct ? "right" : "wrong")],
    ["Category", item.correct == null && item.category != null
      ? `${item.category} on 0 to ${item.categories - 1}, by ${item.trait}` : null],
    ["Option read", item.option],
    ["Accepted answer", item.accepted],
    ["Words used", item.words_used?.join(", ")],
    ["Words missing", item.words_missing?.join(", ")],
    ["Closeness to a sample", item.closeness?.toFixed(2)],
    ["Relevance", item.relevance?.toFixed(2)],
    ["Vocabulary", item.vocabulary && `${item.vocabulary.distinct_words} different words in ${item.vocabulary.words}`],
  ]);

function measuresCard(measures, catalogue) {
  const rows = Object.entries(measures).map(([name, value]) => {
    const [amount, unit] = quantity(value, catalogue[name]?.unit);
    return [h("span", { title: name }, catalogue[name]?.label ?? words(name)), [amount, h("small", {}, unit)]];
  });
  const half = Math.ceil(rows.length / 2);
  const parts = [rows.slice(0, half), rows.slice(half)].filter((part) => part.length);
  return rows.length > 0 &&
    card("Measures", h("div", { class: "grid measures" }, parts.map((part) => table(["Measure", "Value"], part))));
}

export async function answerPage({ id, review }, again, signal) {
  const path = `v1/responses/${encodeURIComponent(id)}`;
  const result = await get(path);
  const { status, model, reason, speaker, item_id: item } = result;
  const facts = [
    when(result.created_at),
    result.audio && duration(result.audio.duration_s),
    speaker && `speaker ${speaker}`,
    item && `item ${item}`,
    model && `model ${model.name}, which rates ${model.construct}`,
    result.revision > 1 && `revision ${result.revision}`,
  ];
  const top = heading(["Answer ", h("code", {}, id), badge(status)], note(facts.filter(Boolean).join(" · ")));
  if (status === "queued" || status === "processing") {
    again(POLL_MS);
    return [top, card(null, note("Scoring…"))];
  }
  const [task, ratings, catalogue] = await Promise.all(
    [`${path}/task`, `${path}/ratings`, "console/measures.json"].map(get),
  );
  const audio = player(path, signal);
  // A rater who has seen the machine's scores leans towards them, which would flatter the agreement.
  const blind = review === "audit";
  const reveal = h("a", { href: `#/answer?id=${encodeURIComponent(id)}` }, "Show them");
  return [
    top,
    reason && h("p", { class: "banner" }, h("b", {}, words(reason.code), ":"), ` ${reason.detail}`),
    result.flags.map(({ code, detail }) => h("p", { class: "banner" }, h("b", {}, words(code), ":"), ` ${detail}`)),
    blind ? note("The machine's scores are hidden so that they do not sway an audit rating. ", reveal)
      : result.scores && scoreCards(result),
    h("div", { class: "grid wide-narrow" },
      h("div", { class: "page" },
        card("What was said",
          task.prompt && note(`Prompt: ${task.prompt}`),
          blind && task.text && note(`Text: ${task.text}`),
          audio,
          !blind && result.transcript && transcript(result.transcript.words, audio)),
        !blind && [
          result.reading && readingCard(result.reading),
          result.item && itemCard(result.item),
          result.explanation && explanationCard(result.explanation),
        ]),
      ratingCard(result, ratings, review, again)),
    !blind && measuresCard(result.measures, catalogue),
  ];
}
