import { get, query, request } from "./api.js";
import { DISTRIBUTIONS, distributionChart, legend } from "./charts.js";
import { badge, card, field, form, h, heading, note, number, quantity, signed, table, when } from "./dom.js";

// Beside a bandwidth or a range, "narrower" would be taken for the value itself.
const direction = ({ direction }) => ({ wider: "more varied", narrower: "less varied" })[direction] ?? direction;

const SHOWN_FIRST = 8;
const UNCHECKED_POLL_MS = 1000;
const POLL_MS = 5000;

// A recording measure is judged by the share of answers past a limit, and so are refusals.
function move(feature) {
  const { effect_size: effect, threshold, limit, unit } = feature;
  if (limit == null) return [`${signed(effect)} SD ${direction(feature)}`, number(threshold)];
  const past = limit ? [feature.direction === "lower" ? " under " : " over ", quantity(limit, unit)] : "";
  return [[quantity(Math.abs(effect), "share"), " more", past], quantity(threshold, "share")];
}

const effects = (points) =>
  Object.entries(points).map(([trait, value]) => `${trait} ${signed(value)}`).join(", ");

export const distributions = (features) => [
  h("div", { class: "grid small" },
    features.map((feature) =>
      h("figure", {},
        h("figcaption", {}, feature.label),
        h("small", { class: feature.drifted && "moved" },
          quantity(feature.reference_mean, feature.unit)[0], " → ", quantity(feature.live_mean, feature.unit),
          feature.drifted && `, ${direction(feature)}`, feature.window === "latest" && " in the latest answers"),
        distributionChart(feature)))),
  legend(DISTRIBUTIONS),
];

function baselineForm({ model, version, baseline }, again) {
  const path = `v1/drift/baseline?${query({ model: `${model}@${version}` })}`;
  if (baseline) {
    return form({ class: "row" }, () => request(path, { method: "DELETE" }).then(() => again()),
      note(`Compared with the answers from ${when(baseline.start)} to ${when(baseline.end)}.`),
      h("button", { class: "quiet" }, "Use the bundle's reference"));
  }
  const pin = async (data) => {
    const json = { start: new Date(data.get("start")), end: new Date(data.get("end")) };
    await request(path, { method: "PUT", json });
    again();
  };
  const moment = (name) => h("input", { type: "datetime-local", name, required: true });
  return h("details", {}, h("summary", {}, "Pin a period of live traffic as the baseline"),
    form({ class: "row" }, pin, field("From", moment("start")), field("To", moment("end")), h("button", {}, "Pin")));
}

function modelCard(report, again) {
  const { features, items } = report;
  const shown = Math.max(SHOWN_FIRST, features.filter((feature) => feature.drifted).length);
  return card([`${report.model} `, h("code", {}, report.version), badge(report.status)],
    h("p", {}, report.detail),
    features.length > 0 && [
      note(`${number(report.answers)} answers from ${number(report.speakers)} speakers, and ${number(report.refused)} unscorable. `,
        effects(report.score_shift) && `Mean scores against the reference: ${effects(report.score_shift)}.`),
      distributions(features.slice(0, shown)),
      h("details", {}, h("summary", {}, `All ${features.length} features`),
        table(["Feature", "Reference", "Live", "Move", "Threshold", "Estimated effect on scores"],
          features.map((feature) => [
            h("span", { class: feature.drifted && "moved" }, feature.label),
            quantity(feature.reference_mean, feature.unit), quantity(feature.live_mean, feature.unit),
            ...move(feature),
            effects(feature.score_effect),
          ]))),
    ],
    items.length > 0 &&
      h("details", { open: items.some(({ status }) => status === "drift") }, h("summary", {}, "The busiest items"),
        table(["Item", "Status", "Answers", "Finding"],
          items.map((item) => [item.item_id, badge(item.status), number(item.answers), item.detail]))),
    baselineForm(report, again));
}

export async function driftPage(_, again, signal) {
  const { checked_at: checked, models, detail } = await get("v1/drift");
  // Drawing anew would empty the form.
  const isTyping = () => [...document.querySelectorAll("main input")].some((input) => input.value || input.matches(":focus"));
  const refresh = () => signal.aborted || (isTyping() ? setTimeout(refresh, POLL_MS) : again());
  setTimeout(refresh, checked ? POLL_MS : UNCHECKED_POLL_MS);
  return [
    heading("Drift", checked && note(`Checked ${when(checked)}`)),
    models.length ? models.map((report) => modelCard(report, again)) : card(null, note(detail)),
  ];
}
