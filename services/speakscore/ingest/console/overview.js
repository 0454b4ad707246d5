import { agreementSummary } from "./agreement.js";
import { get, query } from "./api.js";
import { timeChart } from "./charts.js";
import { badge, card, duration, fixed, h, heading, note, number } from "./dom.js";
import { distributions } from "./drift.js";
import { stagesCard } from "./status.js";

const RANGES = { 1: "1 hour", 24: "24 hours", 168: "7 days" };
const REFRESH_MS = 5000;

const tile = (href, label, value, detail) =>
  h("a", { class: "card tile", href }, h("span", {}, label), h("strong", {}, value), h("small", {}, detail));

export async function overviewPage({ hours = "1" }, again) {
  const [activity, drift, agreement, review, status] = await Promise.all(
    [`v1/activity?${query({ hours })}`, "v1/drift", "v1/agreement", "v1/review?limit=1", "v1/status"].map(get),
  );
  again(REFRESH_MS);
  const { points, total } = activity;
  const live = agreement.traits.filter(({ role, answers }) => role === "live" && answers);
  const headline = live.find(({ status }) => status === "failing") ?? live[0];
  const moved = drift.features.filter((feature) => feature.drifted).length;
  const ranges = Object.entries(RANGES).map(([value, label]) =>
    h("a", { href: `#/overview?hours=${value}`, "aria-current": value === hours && "true" }, label));
  return [
    heading("Overview", h("div", { class: "choices" }, ranges)),
    h("div", { class: "grid tiles" },
      tile("#/answers", "Answers", number(total.scored + total.unscorable + total.failed),
        `${number(total.unscorable)} unscorable, ${number(total.failed)} failed`),
      tile("#/answers", "Median latency", duration(total.latency_median_s),
        `95% within ${duration(total.latency_p95_s)}`),
      tile("#/answers?status=unfinished", "Backlog", number(activity.backlog),
        activity.backlog ? `oldest ${duration(activity.oldest_s)}` : "nothing waiting"),
      tile("#/drift", "Drift", badge(drift.status),
        moved ? `${moved} of ${drift.features.length} features moved` : `${number(drift.answers)} recent answers`),
      tile("#/agreement", "Agreement", badge(headline?.status ?? "insufficient_data"),
        headline ? `${headline.trait} QWK ${fixed(headline.statistics.qwk.value)}` : "no ratings yet"),
      tile("#/review", "To review", number(review.total),
        `${number(review.flagged)} flagged, ${number(review.borderline)} borderline`)),
    stagesCard(status),
    h("div", { class: "grid thirds" },
      card("Answers a minute", timeChart("Throughput", points, [
        { key: "scored", label: "scored", tone: "accent" },
        { key: "unscorable", label: "unscorable", tone: "warn" },
        { key: "failed", label: "failed", tone: "bad" },
      ], { bars: true, format: (value) => number((value * 60) / activity.step_s) })),
      card("Latency of live answers", timeChart("Latency", points, [
        { key: "latency_median_s", label: "median", tone: "accent" },
        { key: "latency_p95_s", label: "95th percentile", tone: "warn" },
      ], { least: 1, format: duration })),
      card("Backlog", timeChart("Backlog", points, [{ key: "backlog", label: "unfinished", tone: "accent" }]))),
    h("div", { class: "grid wide-narrow" },
      card("Reference against live", drift.features.length ? distributions(drift.features.slice(0, 6)) : note(drift.detail)),
      card("Machine against human", agreementSummary(headline))),
  ];
}
