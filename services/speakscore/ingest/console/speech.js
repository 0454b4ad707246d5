// The player, and one view of the words: the text for a reading, and otherwise the transcript.

import { answerPath, blobUrl, getFile } from "./api.js";
import { fixed, h, note } from "./dom.js";
import { errorMark, excerptPlayer, recurringSounds, soundsPanel } from "./sounds.js";

const SILENCE_S = 0.15;
const LONG_PAUSE_S = 0.5;
const LOOK_AHEAD = 4; // words of the transcript in which a word of the text is sought
const TONES = [[8, "good"], [5, "warn"], [-Infinity, "bad"]];
// Each entry is drawn as the words that it explains.
const LEGEND = {
  "word good": "8 to 10", "word warn": "5 to 8", "word bad": "under 5",
  "word omitted": "omitted", "word substituted": "substituted → heard", "word inserted": "+ inserted",
  "word grammar": "grammar error",
  pause: "pause in seconds", "pause long": "long pause",
};

const toneOf = (score) => (score == null ? "" : TONES.find(([from]) => score >= from)[1]);

// An <audio> element, with `playExcerpt(start, end)` added.
export function player(id, signal) {
  const onerror = () =>
    audio.replaceWith(note("This browser cannot play the file. ", h("a", { href: audio.src, download: "answer" }, "Save it")));
  const audio = h("audio", { controls: true, onerror });
  const recording = getFile(`${answerPath(id)}/audio`);
  audio.playExcerpt = excerptPlayer(audio, recording, signal);
  recording.then((blob) => blobUrl(blob, signal)).then(
    (url) => (audio.src = url),
    (error) => audio.replaceWith(note(`No audio to play. ${error.message}`)),
  );
  return audio;
}

export function playFrom(audio, start) {
  audio.currentTime = start;
  audio.play().catch((error) => {
    if (error.name !== "AbortError") throw error; // that one only says that it was paused before it began
  });
}

// Draws words of the form { text, kind, score, after, spoken, word }. `spoken` has the times, if they are known, and
// `word` is the result's own. A click opens its sounds right after it, so that Tab reaches them next.
function wordView(shown, audio, className, keys) {
  const sounds = soundsPanel(audio.playExcerpt);
  const nodes = shown.map(({ text, kind, score, spoken, word }) => {
    const attributes = { class: `word ${kind}`.trim(), title: score != null && `Word score ${fixed(score, 1)}` };
    if (!spoken) return h("span", attributes, text);
    const hasSounds = word?.phones?.length > 0;
    const onclick = ({ currentTarget }) => {
      if (!hasSounds || sounds.toggle(currentTarget, word)) playFrom(audio, spoken.start_s);
    };
    return h("button", { ...attributes, "aria-expanded": hasSounds && "false", onclick }, text, hasSounds && errorMark(word));
  });
  audio.addEventListener("timeupdate", () => {
    const now = audio.currentTime;
    shown.forEach(({ spoken }, index) => nodes[index].classList.toggle("now", spoken?.start_s <= now && now < spoken?.end_s));
  });
  const pauseBefore = (gap) =>
    gap >= SILENCE_S && h("span", { class: `pause ${gap >= LONG_PAUSE_S ? "long" : ""}` }, `${fixed(gap, 1)} s`);
  const scored = shown.some(({ score }) => score != null);
  const legend = [...(scored ? ["word good", "word warn", "word bad"] : []), ...keys, "pause", "pause long"];
  return [
    h("p", { class: `words ${className}`, onkeydown: sounds.onkeydown },
      shown.map(({ spoken, after }, index) => [pauseBefore(spoken?.gap), nodes[index], after])),
    h("p", { class: "words key" },
      scored && "Word scores:", legend.map((key) => h("span", { class: key }, LEGEND[key])),
      shown.some(({ word }) => word?.phones?.length) && "Click a word for its sounds."),
  ];
}

const withGaps = (words) => words.map((word, index) => ({ ...word, gap: index && word.start_s - words[index - 1].end_s }));

function transcriptView(words, errors, audio) {
  const shown = withGaps(words).map((spoken, index) => {
    const within = errors.some((error) => error.first_word <= index && index <= error.last_word);
    const ending = errors.filter((error) => error.last_word === index);
    return {
      text: spoken.text, score: spoken.score, spoken, word: spoken,
      kind: `${toneOf(spoken.score)}${within ? " grammar" : ""}`,
      after: ending.map(({ kind }) => h("small", { class: "error-kind" }, kind)),
    };
  });
  return wordView(shown, audio, "transcript", errors.length ? ["word grammar"] : []);
}

function readingView({ words, insertions }, transcript, audio) {
  const bare = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  const spoken = withGaps(transcript);
  let position = 0;
  const timesOf = (said) => {
    const offset = spoken.slice(position, position + LOOK_AHEAD).findIndex(({ text }) => bare(text) === bare(said.split(" ")[0]));
    if (offset < 0) return null;
    position += offset + 1;
    return spoken[position - 1];
  };
  const insertedBefore = (index) =>
    insertions.filter(({ before }) => before === index)
      .map(({ text }) => ({ text: `+ ${text}`, kind: "inserted", spoken: timesOf(text) }));
  const shownWord = (word) => {
    const { text, miscue, score, heard, phones } = word;
    const matched = miscue === "omitted" ? null : timesOf(heard ?? text);
    const aligned = phones?.length > 0 && { gap: matched?.gap, start_s: phones[0].start_s, end_s: phones.at(-1).end_s };
    return { text: heard ? `${text} → ${heard}` : text, kind: miscue ?? toneOf(score), score, spoken: aligned || matched, word };
  };
  const shown = words.flatMap((word, index) => [...insertedBefore(index), shownWord(word)]);
  const keys = ["word omitted", "word substituted", "word inserted"];
  return wordView([...shown, ...insertedBefore(words.length)], audio, "reading", keys);
}

function wordsView({ reading, transcript, feedback }, audio) {
  if (reading) {
    return [
      readingView(reading, transcript?.words ?? [], audio),
      note(`${Math.round(reading.completeness * 100)}% of the text was read.`, transcript?.text && ` Transcript: ${transcript.text}`),
    ];
  }
  if (transcript?.words.length) return transcriptView(transcript.words, feedback?.grammar ?? [], audio);
  return transcript?.text && h("p", { class: "words" }, transcript.text);
}

export const speechView = (result, audio) => [wordsView(result, audio), recurringSounds(result.feedback?.sounds ?? [])];
