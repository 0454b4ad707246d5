import { answerPath, fileUrl, get, hasRole, send } from "./api.js";
import { claim, keepClaim, openNext, raterName, REASONS } from "./claims.js";
import { action, badge, banner, card, duration, facts, fixed, h, heading, list, metadataFacts, note, notify, when, words } from "./dom.js";
import { candidateLink, pageLink } from "./links.js";
import { matchCards } from "./matches.js";
import { ratingCard, ratingsCard } from "./rating.js";
import { explanationCard, measuresCard, scoreTiles } from "./scores.js";
import { player, speechView } from "./speech.js";

const POLL_MS = 700;

function taskCard(id, task, hideText, signal) {
  const media = (tag, mediaId, attributes) => {
    const node = h(tag, attributes);
    fileUrl(`${answerPath(id)}/task/${mediaId}`, signal).then(
      (url) => (node.src = url),
      (error) => node.replaceWith(error.message),
    );
    return node;
  };
  return facts("The task", [
    ["Prompt", task.prompt],
    ["Topic", task.topic],
    ["Sound", task.audio && media("audio", task.audio, { controls: true })],
    ["Picture", task.picture && media("img", task.picture, { alt: task.picture_description ?? "" })],
    ["Text", hideText ? null : task.text],
    ["Options", task.options.length ? task.options.map((option) => h("div", {}, option)) : null],
    ["Right answer", task.correct ?? task.accepted.join("; ")],
    ["Time allowed", task.answer_s && duration(task.answer_s)],
    ["Expected words", task.keywords.join(", ")],
  ]);
}

const itemCard = (item) =>
  facts(`The item: ${words(item.kind)}`, [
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

function banners({ id, status, reason, settled, flags, needs_review: waiting }, again) {
  const requeue = async () => {
    await send("POST", `${answerPath(id)}/requeue`);
    notify("The answer is queued again.");
    again();
  };
  const refusal = settled?.machine_reason;
  return [
    reason && banner(words(reason.code), [reason.detail, " ", status === "failed" && hasRole("full") && action("Requeue", requeue)]),
    refusal && banner(`The machine gave no score (${words(refusal.code)})`, refusal.detail, "muted"),
    flags.map(({ code, detail }) => (waiting || !settled ? banner(words(code), detail) : banner(`${words(code)} (settled)`, detail, "muted"))),
  ];
}

function historyCard(revisions) {
  const cause = ({ settled, model }, before) => {
    const names = [...new Set(Object.values(settled?.raters ?? {}))].join(", ");
    return [model && `model ${model.name}`, names ? `settled by ${names}` : before?.settled && "final rating removed"];
  };
  const outcome = ({ scores, reason }) =>
    scores ? Object.entries(scores).map(([trait, { value }]) => `${trait} ${fixed(value, 1)}`).join(", ") : words(reason.code);
  return revisions.length > 1 &&
    card("History", list(["Revision", "When", "By", "Result"], revisions.map((result, index) => [
      result.revision, when(result.updated_at), cause(result, revisions[index - 1]).filter(Boolean).join("; "), outcome(result),
    ])));
}

// Claims an answer that was opened from the queue. Returns null, or why this rater cannot have it.
async function claimOrRefusal(id, signal) {
  try {
    await claim(id);
    keepClaim(id, signal);
    return null;
  } catch (error) {
    if (error.status !== 409) throw error;
    return error.message;
  }
}

export async function answerPage({ id, review, shown }, again, signal) {
  const path = answerPath(id);
  if (hasRole("rater")) review ??= "all";
  const refusal = review && raterName() && (await claimOrRefusal(id, signal));
  const taken = refusal && h("p", { class: "banner" }, refusal, " ", action("Rate the next answer", () => openNext(review)));
  if (taken && hasRole("rater")) return [heading("Review"), taken];

  const result = await get(path);
  const { status, model, item_id: item } = result;
  const about = [
    when(result.created_at),
    result.audio && duration(result.audio.duration_s),
    item && `item ${item}`,
    model && `model ${model.name}, which rates ${model.construct}`,
    result.revision > 1 && `revision ${result.revision}`,
  ];
  const top = heading(["Answer ", h("code", {}, id), badge(status)], note(about.filter(Boolean).join(" · ")));
  if (status === "queued" || status === "processing") {
    again(POLL_MS);
    return [top, card(null, note("Scoring…"))];
  }
  const [task, ratings, catalogue, revisions] = await Promise.all([
    ...[`${path}/task`, `${path}/ratings`, "console/measures.json"].map(get),
    result.revision > 1 && !hasRole("rater") ? get(`${path}/revisions`) : [],
  ]);
  const why = review && !refusal ? task.waits_for : null;
  const blind = why === "audit" || why === "second";
  const hidden = blind && !(shown && hasRole("full"));
  const reveal = hasRole("full") && h("a", { href: pageLink("answer", { id, review, shown: 1 }) }, "Show them");
  const audio = player(id, signal);
  return [
    top,
    taken,
    why && note(REASONS[why], " ", hidden && reveal),
    !hidden && [banners(result, again), result.scores && scoreTiles(result)],
    h("div", { class: "grid wide-narrow" },
      h("div", { class: "page" },
        !hidden && matchCards(result, signal),
        taskCard(id, task, !hidden && result.reading, signal),
        card("What was said", audio, !hidden && speechView(result, audio)),
        !hidden && result.item && itemCard(result.item)),
      h("div", { class: "page" },
        hasRole("full", "rater") && ratingCard(result, task, { review, why, blind }, again),
        !hidden && [
          ratingsCard(id, ratings, again),
          facts("The candidate", [
            ["Speaker", candidateLink(result.speaker)],
            ["Group", result.group],
            ["Test", task.test_id && h("a", { href: pageLink("test", { id: task.test_id }) }, "Its report")],
            ...metadataFacts(result.metadata),
          ]),
        ])),
    !hidden && [
      result.explanation && explanationCard(result, audio),
      historyCard(revisions),
      measuresCard(result.measures, catalogue),
    ],
  ];
}
