// Draws the page. An item's words only ever become text nodes, and are never translated.

import { setLanguage, translated } from "./messages.js";
import { withRuby } from "./ruby.js";

const ABILITY_RANGE = 3;
const Z_90 = 1.645;
// A second tap or a held key must not press the button that takes the first one's place.
const SETTLE_MS = 500;

const part = (id) => document.getElementById(id);
const say = (id, text) => (part(id).textContent = translated(text ?? ""));

function list(id, texts) {
  const entry = (text) => {
    const item = document.createElement("li");
    item.append(...withRuby(text));
    return item;
  };
  part(id).replaceChildren(...texts.map(entry));
}

function source(id, blob) {
  const element = part(id);
  if (element.src) URL.revokeObjectURL(element.src);
  if (blob) element.src = URL.createObjectURL(blob);
  element.hidden = !blob;
  return element;
}

export const problem = (text) => say("problem", text);

/** Clears the page, and moves the focus to its new heading. */
export function screen(heading, message) {
  part("player").pause();
  for (const id of ["question", "report", "player", "clock", "level"]) part(id).hidden = true;
  part("buttons").replaceChildren();
  problem(null);
  say("heading", heading);
  say("message", message);
  part("heading").focus();
}

export function place(step) {
  const over = ["finished", "expired"].includes(step.status);
  const most = step.mode === "adaptive" ? "at most " : "";
  setLanguage(step.language);
  document.title = say("title", step.title);
  say("place", over ? "" : `Question ${step.done + 1} of ${most}${step.max_items}`);
  Object.assign(part("progress"), { max: step.max_items, value: step.done, hidden: over });
}

/** Gives the index of the button that is pressed. The first has the focus, so Enter or Space presses it. */
export function buttons(...labels) {
  return new Promise((resolve) => {
    const made = labels.map(translated).map((label, index) => {
      const button = Object.assign(document.createElement("button"), { textContent: label, type: "button" });
      button.addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault());
      button.addEventListener("click", () => button.hasAttribute("aria-disabled") || resolve(index));
      button.setAttribute("aria-disabled", "true");
      button.setAttribute("aria-describedby", "heading message question");
      setTimeout(() => button.removeAttribute("aria-disabled"), SETTLE_MS);
      return button;
    });
    part("buttons").replaceChildren(...made);
    made[0]?.focus({ preventScroll: true });
  });
}

export function question(asked, picture) {
  Object.assign(part("question"), { hidden: false, lang: asked.language });
  for (const id of ["prompt", "text"]) part(id).replaceChildren(...withRuby(asked[id]));
  list("options", asked.options);
  list("words", asked.required_words);
  source("picture", picture).alt = asked.picture_description ?? translated("The picture for this question");
}

/** Shows a player for the sound, or hides it without one. */
export function player(sound) {
  part("player").pause();
  return source("player", sound);
}

/** Until the time is up or `early` settles. With `level`, it shows that the microphone is live. */
export async function countdown(phase, seconds, early, level) {
  // By the clock, because a browser slows the timers of a tab that is not in front.
  const endsAt = Date.now() + 1000 * seconds;
  part("clock").hidden = false;
  part("clock").classList.toggle("live", Boolean(level));
  part("level").hidden = !level;
  say("phase", phase);
  let timer;
  const timeUp = new Promise((resolve) => {
    const update = () => {
      const left = Math.max(0, Math.ceil((endsAt - Date.now()) / 1000));
      say("seconds", `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}`);
      if (level) part("level").value = level();
      // On a small screen the controls stay in view, and can cover the last option.
      const [content, controls] = ["question", "controls"].map((id) => part(id).getBoundingClientRect());
      part("more").hidden = content.bottom <= controls.top;
      if (!left) resolve();
    };
    update();
    timer = setInterval(update, 50);
  });
  await Promise.race([timeUp, early]);
  clearInterval(timer);
  part("more").hidden = true;
}

function scale(low, high, from, to, value) {
  const percent = (at) => Math.min(100, Math.max(0, (100 * (at - low)) / (high - low)));
  Object.assign(part("band").style, { left: `${percent(from)}%`, width: `${percent(to) - percent(from)}%` });
  part("mark").style.left = `${percent(value)}%`;
}

export function report({ ability, total, notes }) {
  const signed = (value) => (Math.abs(value) < 0.05 ? "" : value < 0 ? "−" : "+") + Math.abs(value).toFixed(1);
  part("report").hidden = false;
  part("scale").hidden = part("scale-ends").hidden = !ability && !total;
  if (ability) {
    const [from, to] = [-Z_90, Z_90].map((z) => ability.value + z * ability.standard_error);
    say("figure", signed(ability.value));
    const likely = `It probably lies between ${signed(from)} and ${signed(to)}.`;
    say("figure-meaning", `Your speaking level, where 0 is the average candidate. ${likely}`);
    say("scale-low", signed(-ABILITY_RANGE));
    say("scale-high", signed(ABILITY_RANGE));
    scale(-ABILITY_RANGE, ABILITY_RANGE, from, to, ability.value);
  } else if (total) {
    say("figure", total.value.toFixed(1));
    say("figure-meaning", "Your total, out of 100.");
    say("scale-low", "0");
    say("scale-high", "100");
    scale(0, 100, 0, total.value, total.value);
  }
  const rough = "These questions have not been calibrated on real candidates, so the level is only a rough guide.";
  list("notes", (ability && !ability.calibrated ? [...notes, rough] : notes).map(translated));
}

export const printable = (page) => Object.assign(part("printable"), { href: URL.createObjectURL(page), hidden: false });
