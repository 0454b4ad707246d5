import { get } from "./api.js";
import { agreementChart } from "./charts.js";
import { badge, card, facts, fixed, h, heading, list, note, number, when } from "./dom.js";

const SHOWN = [
  "qwk", "r", "smd", "degradation_qwk", "degradation_r", "exact", "adjacent",
  "human_qwk", "human_r", "human_exact", "human_adjacent",
];
const TERMS = [
  ["Quadratic weighted kappa (QWK)", "Agreement beyond chance, with a far miss counting much more than a near one. 1 is perfect."],
  ["Pearson r", "Correlation: whether machine and raters put the answers in the same order."],
  ["Standardised mean difference (SMD)", "The machine's mean less the raters', in standard deviations. For a group, relative to everyone."],
  ["Degradation", "The machine's agreement with one rater, less that of two raters with each other. It counts from 30 answers rated twice."],
  ["Exact, adjacent agreement", "The share of rounded scores that are the same, or within one point."],
  ["Human-human", "The same statistic between two raters."],
  [badge("doubtful"), "A figure misses its threshold, but its 95% confidence interval still reaches it."],
  [badge("failing"), "A figure's whole interval misses its threshold."],
  [badge("insufficient_data"), "Fewer than 30 rated answers, or scores that do not vary."],
];
const NO_RATINGS = "No ratings yet. Rate answers in the review queue, or send ratings to the API.";

const modelName = ({ model, role }) => (model ? `${model} (${role})` : "people only");

const figure = (given) =>
  given?.value == null
    ? null
    : [
        h("span", { class: given.passed === false && "moved" }, fixed(given.value), given.passed === false && " missed"),
        given.low != null && h("small", {}, ` (${fixed(given.low)} to ${fixed(given.high)})`),
      ];

export const agreementSummary = (finding) =>
  finding
    ? [
        h("div", { class: "square" }, agreementChart(finding)),
        note(`${finding.trait}: r ${fixed(finding.statistics.r.value)}, SMD ${fixed(finding.statistics.smd.value)}, `,
          `on ${number(finding.answers)} answers`),
      ]
    : note(NO_RATINGS);

function traitCard(trait, findings, { labels, thresholds, group_threshold: groupThreshold }) {
  const row = (label, cell, threshold) => [label, threshold, ...findings.map(cell)];
  const groups = new Set(findings.flatMap((finding) => finding.groups.map(({ group }) => group)));
  const measured = SHOWN.filter((name) => findings.some(({ statistics }) => statistics[name]?.value != null));
  return card(trait,
    h("div", { class: "grid wide-narrow" },
      list(["Statistic", "Threshold", ...findings.map(modelName)], [
        row("Status", ({ status }) => badge(status)),
        row("Version", ({ version }) => version && h("code", {}, version)),
        row("Answers", ({ answers }) => number(answers)),
        row("Rated twice or more", (finding) => number(finding.multiply_rated)),
        row("Flagged or borderline, left out", (finding) => number(finding.flagged_left_out)),
        ...measured.map((name) => row(labels[name], ({ statistics }) => figure(statistics[name]), thresholds[name])),
        ...[...groups].map((name) =>
          row(`SMD for ${name}`, (finding) => figure(finding.groups.find(({ group }) => group === name)?.smd), groupThreshold)),
      ]),
      h("div", {},
        findings.filter(({ cells }) => cells.length).map((finding) =>
          h("figure", { class: "square" }, h("figcaption", {}, modelName(finding)), agreementChart(finding))))));
}

export async function agreementPage() {
  const [{ checked_at: checked, traits }, wording] = await Promise.all(["v1/agreement", "console/thresholds.json"].map(get));
  return [
    heading("Agreement with raters", checked && note(`Checked ${when(checked)}`)),
    traits.length
      ? [
          [...Map.groupBy(traits, ({ trait }) => trait)].map(([trait, findings]) => traitCard(trait, findings, wording)),
          facts("Terms", TERMS),
        ]
      : card(null, note(NO_RATINGS)),
  ];
}
