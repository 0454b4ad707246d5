// Who is rating, and their claim on an answer of the review queue.

import { query, send, session } from "./api.js";
import { field, h } from "./dom.js";
import { answerLink } from "./links.js";

const RATER = "speakscore-rater";
const RENEW_MS = 30_000;

export const REASONS = {
  flagged: "The machine flagged it. It waits for a final rating.",
  borderline: "Its test's result is close to a cut score. It waits for a final rating.",
  third: "Two raters differ too much. A third settles it with a final rating.",
  second: "It is rated twice. This is the second rating, given without seeing other scores.",
  audit: "It was drawn at random, to measure agreement. It is rated without seeing other scores.",
};

export const raterName = () => session.caller.rater ?? localStorage.getItem(RATER);

// A rater's key has its name. With any other, the viewer types one.
export const raterField = () =>
  !session.caller.rater && field("Rater", h("input", { name: "rater", maxlength: 200, value: raterName() }));

export function rememberRater(data) {
  if (session.caller.rater) return;
  if (!data.get("rater").trim()) throw new Error("Give your name as the rater.");
  localStorage.setItem(RATER, data.get("rater").trim());
}

const queuePath = (id, action) => `v1/review/${encodeURIComponent(id)}/${action}?${query({ rater: raterName() })}`;

let renewal = Promise.resolve();

export const claim = (id) => send("PUT", queuePath(id, "claim"));

// Renews a claim while the rater is at work on the page, so that a forgotten tab lets go of its answer.
export function keepClaim(id, signal) {
  let renewed = Date.now();
  const renew = () => {
    if (Date.now() - renewed < RENEW_MS) return;
    renewed = Date.now();
    renewal = claim(id).catch(() => {}); // saving says what has become of the answer
  };
  for (const type of ["input", "timeupdate"]) addEventListener(type, renew, { capture: true, signal });
}

// Opens the next answer that waits for this rater, and returns whether there is one.
export async function openNext(why) {
  await renewal;
  const next = await send("POST", `v1/review/next?${query({ rater: raterName(), why: why in REASONS ? why : null })}`);
  location.hash = next ? answerLink(next.id, why) : "#/review";
  return Boolean(next);
}

export async function skip(id) {
  await renewal;
  await send("POST", queuePath(id, "skip"));
}
