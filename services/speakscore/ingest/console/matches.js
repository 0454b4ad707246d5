// For each flag that points at two things, a card with both side by side: two recordings, two voices, or
// a recording and a listed text.

import { answerPath, fileUrl, get, hasRole } from "./api.js";
import { card, fixed, h, note, words } from "./dom.js";
import { answerLink } from "./links.js";
import { playFrom } from "./speech.js";

const times = (start, end) => `${fixed(start, 1)} to ${fixed(end, 1)} s`;

const column = (title, ...children) => h("div", { class: "page" }, note(title), children);

// A player whose button plays from `start` to `end`, and stops whatever else is playing.
function excerpt(label, source, start, end) {
  const audio = h("audio", { controls: true, "aria-label": label });
  let stopAt = Infinity;
  const onclick = () => {
    stopAt = end;
    playFrom(audio, start);
  };
  const button = h("button", { class: "quiet", disabled: true, onclick }, `Play ${label}`);
  const node = h("div", { class: "page" }, audio, button);
  audio.addEventListener("play", () => document.querySelectorAll("audio").forEach((other) => other === audio || other.pause()));
  audio.addEventListener("timeupdate", () => {
    if (audio.currentTime < stopAt) return;
    stopAt = Infinity;
    audio.pause();
  });
  audio.addEventListener("error", () => node.replaceWith(note("This browser cannot play the file.")));
  source.then(
    (url) => ([audio.src, button.disabled] = [url, false]),
    (error) => node.replaceWith(note(error.message)),
  );
  return node;
}

function otherAnswer(id, flag, signal) {
  const source = fileUrl(`${answerPath(id)}/matching-audio`, signal);
  const node = column(`The other answer, ${times(flag.other_start_s, flag.other_end_s)}`,
    excerpt("the other answer", source, 0, Infinity));
  const link = h("a", { href: answerLink(flag.other_id) }, "Open the other answer");
  if (!hasRole("rater")) source.then(() => node.append(link), () => {});
  return node;
}

function listedText(id, flag) {
  const text = h("p", { class: "wraps" });
  get(`${answerPath(id)}/matching-text`).then(
    (listed) => text.append(listed.text),
    (error) => text.replaceWith(note(error.message)),
  );
  return column(`The listed text ${flag.listed_text}`, text);
}

export function matchCards({ id, flags }, signal) {
  const paired = flags.filter((flag) => flag.listed_text != null || flag.other_start_s != null);
  const own = paired.length > 0 && fileUrl(`${answerPath(id)}/audio`, signal);
  const ownPart = (title, start, end) => column(`${title}, ${times(start, end)}`, excerpt(title.toLowerCase(), own, start, end));
  const columns = (flag) =>
    flag.code === "second_speaker"
      ? [ownPart("One voice", flag.start_s, flag.end_s), ownPart("The other voice", flag.other_start_s, flag.other_end_s)]
      : [ownPart("This answer", flag.start_s, flag.end_s), flag.other_id ? otherAnswer(id, flag, signal) : listedText(id, flag)];
  return paired.map((flag) => card(`Compare: ${words(flag.code)}`, h("div", { class: "grid thirds" }, columns(flag))));
}
