// Pictures of the server's statistics. Every bar and point leads to its cases.

import { button, h, svg } from "./dom.js";
import { go } from "./session.js";
import { say } from "./words.js";

const LIFE = 9000; // in months, as the server counts it; death is above it
const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [640, 320, 64, 24, 24, 44];

export const openCounted = (title, ids, search) => go({ view: "counted", title, ids, search });

function bars(title, rates, search) {
  const rows = rates.filter(([, rate]) => rate.count).map(([name, { count, of, ids }]) => {
    const bar = h("span.fill");
    bar.style.width = `${(100 * count) / of}%`;
    return button(".row", [h("span", {}, name), " ", h("span.track", {}, bar), h("span.number", {}, `${count.toLocaleString()}/${of.toLocaleString()}`)],
      () => openCounted(name, ids, search));
  });
  return rows.length > 0 && h("div.bars", {}, h("h3", {}, say(title)), rows);
}

export function outcomeBars({ total: { defendants, claims } }, search) {
  const named = (rates, prefix = "") => Object.entries(rates).map(([name, rate]) => [say(prefix + name), rate]);
  return [
    defendants && [
      bars("chart_sentences", named(defendants.penalties), search),
      bars("chart_release", named({ suspended: defendants.suspended, acquitted: defendants.acquitted }), search),
    ],
    claims && [bars("chart_outcomes", named(claims.outcomes), search), bars("chart_claims", named(claims.results, "claim_"), search)],
  ];
}

// Sentence against amount. Life and death stand in rows of their own above the terms.
export function scatter({ points, amount }, search) {
  const isLog = ["money", "drugs"].includes(amount);
  const scale = isLog ? Math.log10 : (value) => value;
  const [least, most] = [Math.min, Math.max].map((end) => points.reduce((found, point) => end(found, point.amount), points[0].amount));
  const unit = isLog ? 1 : most > 20 ? 50 * Math.ceil(most / 500) : 1;
  const [from, to] = [Math.floor(scale(least) / unit) * unit, (Math.floor(scale(most) / unit) + 1) * unit];
  const longest = points.reduce((found, { months }) => (months < LIFE ? Math.max(found, months) : found), 6);
  const step = longest <= 12 ? 1 : longest <= 36 ? 6 : longest <= 120 ? 12 : 24;
  const rows = [...new Set(points.map(({ months }) => months).filter((months) => months >= LIFE))].sort();
  const top = Math.ceil(longest / step) * step;
  const x = (value) => LEFT + ((value - from) / (to - from)) * (WIDTH - LEFT - RIGHT);
  const y = (months) => HEIGHT - BOTTOM - ((months < LIFE ? months : top + step * (rows.indexOf(months) + 1)) / (top + step * rows.length)) * (HEIGHT - BOTTOM - TOP);
  const range = (first, last, by) => Array.from({ length: Math.round((last - first) / by) + 1 }, (_, place) => first + place * by);
  const compact = new Intl.NumberFormat(document.documentElement.lang, { notation: "compact", maximumSignificantDigits: 3 });
  const term = (months) => (months < LIFE ? `${months}` : say(months > LIFE ? "death" : "life_short"));
  const dot = (point) => {
    const circle = svg("circle", { cx: x(scale(point.amount)), cy: y(point.months), r: 4, class: point.is_suspended && point.months < LIFE ? "suspended" : "served" },
      svg("title", {}, `${point.name} ${say(`amount_${amount}`, point.amount.toLocaleString())} · ${point.months < LIFE ? say("months", point.months) : term(point.months)}`));
    circle.onclick = () => go({ view: "case", id: point.id, search });
    return circle;
  };
  return [
    svg("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, class: "scatter", role: "img", "aria-label": say("chart_of", points.length) },
      [...range(0, top, step), ...rows].map((months) => [
        svg("line", { x1: LEFT, x2: WIDTH - RIGHT, y1: y(months), y2: y(months) }),
        svg("text", { x: LEFT - 8, y: y(months) + 4, "text-anchor": "end" }, term(months)),
      ]),
      range(from, to, unit).map((value) => svg("text", { x: x(value), y: HEIGHT - BOTTOM + 18, "text-anchor": "middle" }, compact.format(isLog ? 10 ** value : value))),
      svg("text", { x: (LEFT + WIDTH) / 2, y: HEIGHT - 4, "text-anchor": "middle" }, say(`axis_${amount}`)),
      svg("text", { x: 0, y: 11 }, say("axis_months")),
      points.map(dot),
    ),
    h("div.bar.quiet", {}, h("span.key.served", {}, say("served")), h("span.key.suspended", {}, say("suspended")),
      button(".link", say("its_cases"), () => openCounted(say("chart_of", points.length), [...new Set(points.map(({ id }) => id))], search))),
  ];
}
