import { answerLink } from "./answers.js";
import { get, request } from "./api.js";
import { card, field, form, h, number, table } from "./dom.js";

const RATER = "speakscore-rater";

// The next answer that waits for the same reason, or the queue itself.
async function moveOn(id, why) {
  const { items } = await get(`v1/review?why=${encodeURIComponent(why)}&limit=2`);
  const next = items.find((entry) => entry.id !== id);
  location.hash = next ? answerLink(next.id, why) : "#/review";
}

export function ratingCard({ id, scores }, ratings, review, again) {
  const traits = Object.entries(scores ?? {}).map(([trait, { scale: [min, max] }]) => [
    trait,
    h("input", { type: "number", step: "any", min, max, placeholder: `${min} to ${max}` }),
  ]);
  const rate = async (data) => {
    const entered = [...traits.map(([trait, input]) => [trait, input.value]), [data.get("trait"), data.get("value")]];
    const given = entered.filter(([, value]) => value !== "").map(([trait, value]) => [trait.trim(), Number(value)]);
    if (!given.length) throw new Error("Give a score for at least one trait.");
    const json = { rater: data.get("rater"), scores: Object.fromEntries(given), final: data.has("final") };
    if (data.get("high")) json.scales = { [data.get("trait").trim()]: [Number(data.get("low")), Number(data.get("high"))] };
    await request(`v1/responses/${encodeURIComponent(id)}/ratings`, { method: "POST", json });
    localStorage.setItem(RATER, json.rater);
    await (review ? moveOn(id, review) : again());
  };
  return card("Rate this answer",
    form({ class: "rating" }, rate,
      field("Rater", h("input", { name: "rater", required: true, value: localStorage.getItem(RATER) })),
      h("div", { class: "grid halves" },
        traits.map(([trait, input]) => field(trait, input))),
      h("details", { open: !scores }, h("summary", {}, scores ? "Another trait" : "Trait"),
        h("div", { class: "grid halves" },
          field("Trait name", h("input", { name: "trait" })),
          field("Its score", h("input", { name: "value", type: "number", step: "any" })),
          field("Scale from", h("input", { name: "low", type: "number", step: "any" })),
          field("Scale to", h("input", { name: "high", type: "number", step: "any" })))),
      h("label", { class: "check" },
        h("input", { type: "checkbox", name: "final", checked: review === "flagged" }),
        "Final: replace the result and send a callback"),
      h("button", {}, "Save rating")),
    ratings.length > 0 && review !== "audit" &&
      table(["Rater", "Trait", "Score"],
        ratings.map(({ rater, trait, value, final }) => [rater, trait, [number(value), final && " (final)"]])));
}
