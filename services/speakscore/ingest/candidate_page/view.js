// Draws the page. An item's words only ever become text nodes, and are never translated.

import { setLanguage, translated } from "./messages.js";
import { withRuby } from "./ruby.js";

const ABILITY_RANGE = 3;
const Z_90 = 1.645;
// A second tap or a held key must not press the button that takes the first one's place.
const SETTLE_MS = 500;
const QUIETEST_DB = -60; // of the level meter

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

export const problem = (...texts) => (part("problem").textContent = texts.filter(Boolean).map(translated).join(" "));

export const connection = (down) =>
  say("connection", down ? "The connection is down. Keep this page open: it tries again by itself." : null);

/** Clears the page, and moves the focus to its new heading. */
export function screen(heading, message) {
  part("player").pause();
  for (const id of ["question", "picture", "report", "player", "clock", "level"]) part(id).hidden = true;
  part("buttons").replaceChildren();
  problem(null);
  say("heading", heading);
  say("message", message);
  part("heading").focus();
  part("content").scrollTop = 0;
}

export function place(step) {
  const over = Boolean(step.stop_reason) || step.link_expired;
  const most = step.mode === "adaptive" ? "at most " : "";
  setLanguage(step.language);
  document.title = say("title", step.title);
  say("place", over ? "" : `Question ${step.position} of ${most}${step.max_items}`);
  Object.assign(part("progress"), { max: step.max_items, value: step.done, hidden: over });
}

/** Gives the index of the button that is pressed. The first has the focus, so Enter or Space presses it. */
export function buttons(labels, lockMs = SETTLE_MS) {
  return new Promise((resolve) => {
    const made = labels.map(translated).map((label, index) => {
      const button = Object.assign(document.createElement("button"), { textContent: label, type: "button" });
      button.addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault());
      button.addEventListener("click", () => button.hasAttribute("aria-disabled") || resolve(index));
      button.setAttribute("aria-disabled", "true");
      button.classList.toggle("locked", lockMs > SETTLE_MS);
      button.setAttribute("aria-describedby", "heading message question");
      setTimeout(() => button.removeAttribute("aria-disabled"), lockMs);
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
  const alt = asked.picture_description ?? translated("The picture for this question");
  Object.assign(source("picture", picture), { alt, lang: asked.language });
}

/** Shows a player for the sound, or hides it without one. With `playFromS`, it starts by itself. */
export function player(sound, playFromS = null) {
  part("player").pause();
  const element = source("player", sound);
  if (!sound || playFromS === null) return;
  element.currentTime = playFromS;
  // Some phones play nothing without a tap.
  element.play().catch(({ name }) => name === "NotAllowedError" && problem("Press play to hear the question."));
}

/** A question that does not fit the screen scrolls above the controls, also by keyboard. */
function showWhetherMore() {
  const content = part("content");
  const hiddenPx = content.scrollHeight - content.clientHeight;
  if (hiddenPx > 0) content.tabIndex = 0;
  else content.removeAttribute("tabindex");
  part("more").hidden = hiddenPx - content.scrollTop <= 1;
}

/** Until the time is up or `early` gives its value. `level` gives the microphone's, in decibels, to show. */
export function countdown(phase, seconds, early, level) {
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
      if (level) part("level").value = Math.max(0, 1 - level() / QUIETEST_DB);
      showWhetherMore();
      if (!left) resolve();
    };
    update();
    timer = setInterval(update, 50);
  });
  return Promise.race([timeUp, early]).finally(() => clearInterval(timer));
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
