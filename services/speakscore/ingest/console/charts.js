import { brief, h, number, quantity, svg, when } from "./dom.js";

const chart = (width, height, label, ...children) =>
  svg("svg", { viewBox: `0 0 ${width} ${height}`, class: "chart", role: "img", "aria-label": label }, children);

const text = (x, y, anchor, content) => svg("text", { x, y, "text-anchor": anchor }, content);

export const legend = (entries) =>
  h("div", { class: "legend" }, entries.map(({ label, tone }) => h("span", { class: tone }, label)));

// The least round number at or above `value` whose half is round too.
function ceiling(value) {
  const unit = 10 ** Math.floor(Math.log10(value));
  return unit * [1, 2, 4, 6, 8, 10].find((step) => step * unit >= value);
}

// Each series is { key, label, tone }. Bars are stacked; lines break where a point has no value.
export function timeChart(label, points, series, { bars = false, least = 2, format = brief } = {}) {
  const [width, height, left, top, bottom] = [380, 160, 46, 8, 138];
  const tallest = (point) =>
    series.reduce((most, { key }) => (bars ? most + point[key] : Math.max(most, point[key] ?? 0)), 0);
  const limit = ceiling(Math.max(least, ...points.map(tallest)));
  const step = (width - left) / points.length;
  const x = (index) => left + step * (index + 0.5);
  const y = (value) => bottom - ((bottom - top) * value) / limit;
  const days = new Date(points.at(-1).at) - new Date(points[0].at) > 86_400_000;
  const clock = (at) =>
    new Date(at).toLocaleString([], days ? { month: "short", day: "numeric" } : { timeStyle: "short" });

  const stack = (point, index) => {
    let below = 0;
    return series.filter(({ key }) => point[key]).map(({ key, tone }) => {
      below += point[key];
      const size = { width: step * 0.8, height: bottom - y(point[key]) };
      return svg("rect", { class: tone, x: x(index) - step * 0.4, y: y(below), ...size });
    });
  };
  const line = ({ key, tone }) => {
    const moves = points.map((point, index) => {
      if (point[key] == null) return "";
      return `${points[index - 1]?.[key] == null ? "M" : "L"}${x(index)},${y(point[key])}h0`;
    });
    return svg("path", { class: `line ${tone}`, d: moves.join("") });
  };
  const hint = (point, index) => {
    const values = series.map(({ key, label }) => `${label}: ${number(point[key], 1)}`);
    const area = { x: x(index) - step / 2, y: top, width: step, height: bottom - top };
    return svg("rect", { class: "hint", ...area }, svg("title", {}, [when(point.at), ...values].join("\n")));
  };
  return [
    chart(width, height, label,
      [0, limit / 2, limit].map((value) => [
        svg("path", { class: "rule", d: `M${left},${y(value)}H${width}` }),
        text(left - 6, y(value) + 4, "end", format(value)),
      ]),
      text(left, height - 5, "start", clock(points[0].at)),
      text((left + width) / 2, height - 5, "middle", clock(points[points.length >> 1].at)),
      text(width, height - 5, "end", clock(points.at(-1).at)),
      bars ? points.map(stack) : series.map(line),
      points.map(hint)),
    legend(series),
  ];
}

export const DISTRIBUTIONS = [{ label: "reference", tone: "muted" }, { label: "live", tone: "accent" }];

export function distributionChart({ label, unit, histogram: { low, high, reference, live } }) {
  const [width, height, bottom] = [260, 110, 92];
  const step = width / live.length;
  const scale = (bottom - 4) / Math.max(...reference, ...live);
  const bars = (shares, tone, inset) =>
    shares.map((share, index) =>
      svg("rect", {
        class: tone, rx: 1.5,
        x: step * (index + inset), width: step * (1 - 2 * inset),
        y: bottom - share * scale, height: share * scale,
      }));
  return chart(width, height, `${label}: reference against live`,
    bars(reference, "muted", 0.03),
    bars(live, "accent", 0.28),
    svg("path", { class: "rule", d: `M0,${bottom}H${width}` }),
    text(0, height - 3, "start", quantity(low, unit)[0]),
    text(width / 2, height - 3, "middle", quantity((low + high) / 2, unit)[0]),
    text(width, height - 3, "end", quantity(high, unit)[0]));
}

// A bubble for each pair of rounded scores, its area in proportion to the answers that got it.
export function agreementChart({ trait, scale: [low, high], cells }) {
  const [size, margin, pad] = [260, 40, 14];
  const along = (value) => ((size - margin - 2 * pad) * (value - low)) / (high - low) + pad;
  const x = (value) => margin + along(value);
  const y = (value) => size - margin - along(value);
  const most = Math.max(...cells.map((cell) => cell.answers));
  const parts = [5, 4, 3, 2].find((count) => Number.isInteger((high - low) / count)) ?? 1;
  const ticks = Array.from({ length: parts + 1 }, (_, index) => low + ((high - low) * index) / parts);
  return chart(size, size, `${trait}: machine against human`,
    ticks.map((value) => [
      svg("path", { class: "rule", d: `M${x(low)},${y(value)}H${x(high)}M${x(value)},${y(low)}V${y(high)}` }),
      text(x(value), size - margin + 10, "middle", brief(value)),
      text(margin, y(value) + 4, "end", brief(value)),
    ]),
    svg("path", { class: "diagonal", d: `M${x(low)},${y(low)}L${x(high)},${y(high)}` }),
    cells.map(({ machine, human, answers }) =>
      svg("circle", { class: "accent", cx: x(human), cy: y(machine), r: Math.max(2, 11 * Math.sqrt(answers / most)) },
        svg("title", {}, `human ${human}, machine ${machine}: ${answers}`))),
    text(x((low + high) / 2), size - 10, "middle", "human"),
    svg("text", { transform: `translate(14,${y((low + high) / 2)}) rotate(-90)`, "text-anchor": "middle" }, "machine"));
}

export function scoreBar(trait, { value, low, high, scale: [least, most] }) {
  const x = (score) => 6 + (188 * (score - least)) / (most - least);
  return chart(200, 14, `${trait}: ${value}, likely ${low} to ${high}`,
    svg("path", { class: "track", d: `M${x(least)},7H${x(most)}` }),
    svg("path", { class: "track interval", d: `M${x(low)},7H${x(high)}` }),
    svg("circle", { class: "accent solid", cx: x(value), cy: 7, r: 5.5 }));
}
