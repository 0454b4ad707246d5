// A word's sounds in IPA, and the speaker's recurring errors.

import { fixed, h, note, notify } from "./dom.js";

const GOOD_FROM = 8;
const MAX_MARKED = 2;
const VOWEL = /^[AEIOU]/; // in ARPAbet
const SAMPLE_RATE_HZ = 16_000;
const FADE_S = 0.03; // played before and after a sound, since a cut would click

// Returns a function that plays a part of the recording. An <audio> element cannot stop within a sound's length.
export function excerptPlayer(audio, recording, signal) {
  let decoded, context, playing;
  signal.addEventListener("abort", () => context?.close());
  const decode = async () => new OfflineAudioContext(1, 1, SAMPLE_RATE_HZ).decodeAudioData(await (await recording).arrayBuffer());
  return async (start, end) => {
    context ??= new AudioContext();
    const buffer = await (decoded ??= decode()).catch(() => notify("This browser cannot play a single sound of this recording.", "bad"));
    if (!buffer || signal.aborted) return;
    audio.pause();
    playing?.stop();
    const from = Math.max(0, start - FADE_S), length = end + FADE_S - from, now = context.currentTime;
    const volume = new GainNode(context, { gain: 0 });
    volume.gain.setValueAtTime(0, now).linearRampToValueAtTime(1, now + FADE_S)
      .setValueAtTime(1, now + length - FADE_S).linearRampToValueAtTime(0, now + length);
    playing = new AudioBufferSourceNode(context, { buffer });
    playing.connect(volume).connect(context.destination);
    playing.start(now, from, length);
  };
}

const inPlace = ({ heard_ipa: heard, missing }) => (heard ? `heard as ${heard}` : missing ? "not said" : null);

const wrongStress = ({ stress }) => stress != null && stress.heard !== stress.expected;

// What is wrong in a word, in brief, to show beside it.
export function errorMark(word) {
  if (word.uncertain) return [" ", h("small", {}, "?")];
  const wrong = word.phones.filter((phone) => phone.wrong);
  const marks = wrong.length > MAX_MARKED ? [`${wrong.length} sounds`] : wrong.map(({ ipa, heard_ipa: heard }) => (heard ? `${ipa}→${heard}` : ipa));
  if (wrongStress(word)) marks.push("stress");
  return marks.length > 0 && [" ", h("small", { class: "error-kind" }, marks.join(" "))];
}

// Each sound is a button that plays it.
function wordSounds(word, play) {
  const { phones, stress } = word;
  const vowels = phones.filter(({ phone }) => VOWEL.test(phone));
  const sound = (phone) =>
    h("button", { class: `sound ${phone.wrong ? "bad" : phone.score < GOOD_FROM ? "warn" : "good"}`, title: "Play this sound", onclick: () => play(phone.start_s, phone.end_s) },
      h("span", { class: "ipa" }, stress && phone === vowels[stress.expected] && "ˈ", phone.ipa), " ",
      h("small", {}, fixed(phone.score, 1)), " ",
      inPlace(phone) && h("small", {}, inPlace(phone)));
  return [
    h("span", {}, phones.map(sound)),
    word.uncertain && note("The speaker may have meant another word."),
    wrongStress(word) && note(`The stress was on syllable ${stress.heard + 1}, and belongs on syllable ${stress.expected + 1}.`),
  ].filter(Boolean);
}

// One word's sounds at a time, floating under the word. Escape closes it.
export function soundsPanel(play) {
  let opener = null;
  const panel = h("span", { class: "sounds", role: "group" });
  const close = () => {
    panel.remove();
    if (opener) opener.ariaExpanded = "false";
    opener = null;
  };
  return {
    onkeydown({ key }) {
      if (key !== "Escape") return;
      opener?.focus();
      close();
    },
    // Returns whether the word's sounds are now open.
    toggle(button, word) {
      const wasOpen = opener === button;
      close();
      if (wasOpen) return false;
      (opener = button).ariaExpanded = "true";
      panel.ariaLabel = `Sounds of ${word.text}`;
      panel.replaceChildren(...wordSounds(word, play));
      button.after(panel);
      panel.style.top = `${button.offsetTop + button.offsetHeight}px`;
      panel.style.left = "0";
      panel.style.left = `${Math.min(button.offsetLeft, button.parentNode.clientWidth - panel.offsetWidth)}px`;
      panel.scrollIntoView({ block: "nearest" });
      return true;
    },
  };
}

export const recurringSounds = (sounds) =>
  sounds.length > 0 && [
    h("h2", {}, "Recurring errors"),
    h("dl", { class: "recurring" }, sounds.map((sound) => [
      h("dt", {}, h("b", { class: "ipa" }, sound.ipa), " ", inPlace(sound)),
      h("dd", {}, sound.words.join(", "), " ", h("small", {}, `wrong ${sound.count} times, ${Math.round(100 * sound.share)}% of all`)),
    ])),
  ];
