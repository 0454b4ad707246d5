import { get } from "./api.js";
import { card, facts, fixed, h, heading, list, note, number, signed, words } from "./dom.js";

const COLUMNS = ["Rater", "Answers", "Severity", "Shared", "Exact", "Adjacent", "r with raters", "r with machine", "Above the machine"];
const TERMS = [
  ["Severity", "How many points lower than the average rater, on the same answers, with a 95% confidence interval. Negative is lenient. Red is beyond chance."],
  ["Shared", "Answers that another rater rated too. Final ratings are in no comparison, since they are not given blind."],
  ["Exact, adjacent", "How often another rater's rounded score was the same, or within one point."],
  ["r", "Pearson correlation."],
  ["Above the machine", "The rater's mean less the machine's, on answers that no flag or cut score chose."],
];

const percent = (share) => (share == null ? null : `${Math.round(100 * share)}%`);

function row({ rater, answers, severity, severity_margin: margin, with_raters: raters, with_machine: machine }) {
  const clear = margin != null && Math.abs(severity) > Math.max(margin, 0.005);
  return [
    rater, number(answers),
    severity == null ? null : [h("span", { class: clear && "moved" }, signed(severity)), margin != null && h("small", {}, ` ± ${fixed(margin)}`)],
    number(raters?.answers ?? 0), percent(raters?.exact), percent(raters?.adjacent),
    raters?.r?.toFixed(2), machine?.r?.toFixed(2), signed(machine?.difference),
  ];
}

export async function ratersPage() {
  const statistics = await get("v1/raters");
  const title = ({ trait, scale }) => (scale ? `${words(trait)}, ${scale[0]} to ${scale[1]}` : words(trait));
  return [
    heading("Raters", note("The last 90 days")),
    statistics.length
      ? [[...Map.groupBy(statistics, title)].map(([name, raters]) => card(name, list(COLUMNS, raters.map(row)))), facts("Terms", TERMS)]
      : card(null, note("No ratings yet.")),
  ];
}
