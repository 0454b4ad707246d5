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

const TONES = {
  ok: "good", scored: "good", live: "good", right: "good",
  doubtful: "warn", unscorable: "warn", flagged: "warn",
  drift: "bad", failing: "bad", failed: "bad", wrong: "bad",
};

export const words = (code) => code.replaceAll("_", " ");

export const badge = (code) => h("span", { class: `badge ${TONES[code] ?? ""}` }, words(code));

export const table = (columns, rows) =>
  h("div", { class: "scroll" },
    h("table", {},
      h("thead", {}, h("tr", {}, columns.map((name) => h("th", { scope: "col" }, name)))),
      h("tbody", {}, rows.map((cells) => h("tr", {}, cells.map((cell) => h("td", {}, cell ?? "–")))))));

export const problem = (error) => h("p", { class: "problem", role: "alert" }, error.message);

// A form that shows its action's error in place, and cannot be sent twice at once.
export function form(attributes, action, ...children) {
  const outcome = h("div", { class: "outcome" });
  const onsubmit = async (event) => {
    event.preventDefault();
    const buttons = [...node.querySelectorAll("button:enabled")];
    for (const button of buttons) button.disabled = true;
    try {
      await action(new FormData(node), event.submitter);
      outcome.replaceChildren();
    } catch (error) {
      outcome.replaceChildren(problem(error));
    }
    for (const button of buttons) button.disabled = false;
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
