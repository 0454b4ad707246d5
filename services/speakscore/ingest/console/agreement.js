import { get } from "./api.js";
import { agreementChart } from "./charts.js";
import { badge, card, fixed, h, heading, note, number, table, when } from "./dom.js";

const STATISTICS = {
  qwk: "QWK",
  r: "Pearson r",
  smd: "SMD",
  exact: "Exact agreement",
  adjacent: "Adjacent agreement",
  human_qwk: "Human-human QWK",
  human_r: "Human-human r",
  human_exact: "Human-human exact",
  human_adjacent: "Human-human adjacent",
};
const NO_RATINGS = "No ratings yet. Rate answers in the review queue, or send ratings to the API.";

const modelName = ({ model, role }) => (model ? `${model} (${role})` : "people only");

const figure = (given) =>
  given?.value == null
    ? null
    : [
        h("span", { class: given.passed === false && "moved" }, fixed(given.value)),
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

function traitCard(trait, findings) {
  const row = (label, cell) => [label, ...findings.map(cell)];
  const groups = new Set(findings.flatMap((finding) => finding.groups.map(({ group }) => group)));
  return card(trait,
    h("div", { class: "grid wide-narrow" },
      table(["", ...findings.map((finding) => [modelName(finding), " ", h("code", {}, finding.version)])], [
        row("Status", ({ status }) => badge(status)),
        row("Answers", ({ answers }) => number(answers)),
        row("Flagged, left out", (finding) => number(finding.flagged_left_out)),
        ...Object.entries(STATISTICS).map(([name, label]) => row(label, ({ statistics }) => figure(statistics[name]))),
        ...[...groups].map((name) =>
          row(`SMD for ${name}`, (finding) => figure(finding.groups.find(({ group }) => group === name)?.smd))),
      ]),
      h("div", {},
        findings.filter(({ cells }) => cells.length).map((finding) =>
          h("figure", { class: "square" }, h("figcaption", {}, modelName(finding)), agreementChart(finding))))));
}

export async function agreementPage() {
  const { checked_at: checked, traits } = await get("v1/agreement");
  return [
    heading("Agreement with raters", checked && note(`Checked ${when(checked)}`)),
    traits.length
      ? [...Map.groupBy(traits, ({ trait }) => trait)].map(([trait, findings]) => traitCard(trait, findings))
      : card(null, note(NO_RATINGS)),
  ];
}
