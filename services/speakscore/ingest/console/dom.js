// Building blocks. Strings only ever become text nodes, so nothing that a user sent is parsed as markup.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return node;
}

export const h = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const card = (title, ...children) => h("section", { class: "card" }, title && h("h2", {}, title), children);

export const note = (...text) => h("p", { class: "note" }, text);

export const heading = (title, ...beside) => h("div", { class: "heading" }, h("h1", {}, title), beside);

export const field = (label, input) => h("label", {}, h("span", {}, label), input);

export const select = (name, options, chosen) =>
  h("select", { name }, Object.entries(options).map(([value, label]) => h("option", { value, selected: value === chosen }, label)));

export const banner = (title, detail, tone = "") => h("p", { class: `banner ${tone}` }, h("b", {}, title, ":"), " ", detail);

// A card of the labelled values that are not empty, or nothing if all are.
export function facts(title, entries) {
  const given = entries.filter(([, value]) => value != null && value !== "");
  return given.length > 0 && card(title, h("dl", {}, given.map(([label, value]) => [h("dt", {}, label), h("dd", {}, value)])));
}

export const metadataFacts = (metadata) =>
  Object.entries(metadata).map(([name, value]) => [name, typeof value === "string" ? value : JSON.stringify(value)]);

const TONES = {
  ok: "good", scored: "good", live: "good", right: "good", pass: "good", finished: "good",
  doubtful: "warn", unscorable: "warn", flagged: "warn", borderline: "warn", provisional: "warn",
  stopped: "bad", stalled: "bad", drift: "bad", failing: "bad", failed: "bad", wrong: "bad", fail: "bad",
};

export const words = (code) => code.replaceAll("_", " ");

export const badge = (code) => h("span", { class: `badge ${TONES[code] ?? ""}` }, words(code));

export const table = (columns, rows) =>
  h("div", { class: "scroll" },
    h("table", {},
      h("thead", {}, h("tr", {}, columns.map((name) => h("th", { scope: "col" }, name)))),
      h("tbody", {}, rows.map((cells) => h("tr", {}, cells.map((cell) => h("td", {}, cell ?? "–")))))));

export const problem = (error) => h("p", { class: "problem", role: "alert" }, error.message);

// A table whose rows become blocks of labelled values on a narrow screen.
export function list(columns, rows) {
  const node = table(columns, rows);
  node.classList.add("list");
  rows.forEach((cells, index) => {
    for (const cell of node.querySelector("tbody").rows[index].cells) {
      cell.dataset.label = columns[cell.cellIndex];
      cell.classList.toggle("empty", cells[cell.cellIndex] == null);
    }
  });
  return node;
}

const NOTICE_MS = 12_000;

// Says what an action did. It stays in view across a change of page.
export function notify(text, tone = "good") {
  const notice = h("p", { class: `banner ${tone}`, onclick: () => notice.remove() }, text);
  document.querySelector("#notices").replaceChildren(notice);
  if (tone !== "bad") setTimeout(() => notice.remove(), NOTICE_MS);
}

// A button that runs one action at a time, and says if it fails.
export function action(label, run, attributes = { class: "quiet" }) {
  const onclick = async () => {
    if (button.ariaDisabled) return;
    button.ariaDisabled = "true";
    await run().catch((error) => notify(error.message, "bad"));
    button.ariaDisabled = null;
  };
  const button = h("button", { ...attributes, type: "button", onclick }, label);
  return button;
}

// A form that shows its action's error in place, and cannot be sent twice at once.
export function form(attributes, action, ...children) {
  const outcome = h("div", { class: "outcome" });
  const onsubmit = async (event) => {
    event.preventDefault();
    if (node.ariaBusy) return;
    node.ariaBusy = "true"; // disabling its buttons would drop the keyboard's focus
    try {
      await action(new FormData(node), event.submitter);
      outcome.replaceChildren();
    } catch (error) {
      outcome.replaceChildren(problem(error));
    }
    node.ariaBusy = null;
  };
  const node = h("form", { ...attributes, onsubmit }, children, outcome);
  return node;
}

export const number = (value, digits = 2) =>
  value == null ? "–" : value.toLocaleString("en", { maximumFractionDigits: digits });

export const brief = (value) => value.toLocaleString("en", { maximumSignificantDigits: 3 });

// A measure's value, and the unit to write after it.
export function quantity(value, unit = "") {
  if (unit === "share") return [brief(100 * value), "%"];
  return [brief(value), ["", "ratio", "index"].includes(unit) ? "" : ` ${unit}`];
}

export const fixed = (value, digits = 2) => (value == null ? "–" : value.toFixed(digits));

export const signed = (value) =>
  value?.toLocaleString("en", { signDisplay: "exceptZero", minimumFractionDigits: 2, maximumFractionDigits: 2 });

export function duration(seconds) {
  if (seconds == null) return "–";
  if (seconds < 120) return `${number(seconds, seconds < 10 ? 1 : 0)} s`;
  return seconds < 7200 ? `${number(seconds / 60, 0)} min` : `${number(seconds / 3600, 1)} h`;
}

export const when = (time) => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
