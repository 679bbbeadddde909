// A picture of the graph between a query and a case: one line for each thing that joins them.

import { svg } from "./dom.js";
import { lawLabel, say } from "./words.js";

const WIDTH = 340;
const ROW = 34;
const END = 13; // half the width of the query's node, and of the case's
const LONGEST = 17; // Chinese characters in a label; a Latin one is about half as wide
const JOINING = ["charge", "cause", "provision", "path", "elements"];

const widthOf = (text) => text.length - text.replace(/[^ -~]/g, "").length * 0.45;

// An act's name gives way, and the article's number stays whole.
function fitted(label) {
  if (widthOf(label) <= LONGEST) return label;
  let [, head, tail] = label.match(/^(.*?)(》?第[^《》]*|:[^:]*|)$/s);
  while (head && widthOf(`${head}…${tail}`) > LONGEST) head = head.slice(0, -1);
  return `${head}…${tail}`;
}

export function graphPicture(hit) {
  const found = JOINING.flatMap((kind) => hit.reasons.filter((reason) => reason.kind === kind));
  const nodes = [...new Set(found.flatMap(({ about }) => about))];
  if (!nodes.length) return null;
  const path = found.find(({ kind }) => kind === "path")?.about ?? [];
  const shared = new Set(found.filter(({ kind }) => kind !== "path").flatMap(({ about }) => about));
  const height = Math.max(nodes.length * ROW, 4 * ROW);
  const y = (node) => ((nodes.indexOf(node) + 0.5) * height) / nodes.length;
  const [left, right, middle] = [60, WIDTH - 60, height / 2];
  const curve = (x1, y1, x2, y2, x = (x1 + x2) / 2) => `M${x1},${y1} C${x},${y1} ${x},${y2} ${x2},${y2}`;
  const edges = nodes.flatMap((node) => [
    (shared.has(node) || node === path[0]) && curve(2 * END, middle, left, y(node)),
    (shared.has(node) || node === path.at(-1)) && curve(right, y(node), WIDTH - 2 * END, middle),
  ]);
  const steps = path.slice(1).map((node, place) => curve(right, y(path[place]), right, y(node), right + 26));
  const end = (x, name) => [
    svg("rect", { x: x - END, y: middle - 44, width: 2 * END, height: 88, rx: END, class: "end" }),
    svg("text", { x, y: middle, class: "end" }, say(name)),
  ];
  const box = (node) => {
    const [, kind, name] = node.match(/^(.*?)\/(.*)$/s);
    const label = kind === "provision" ? lawLabel(name) : name;
    return svg("g", { class: JOINING.includes(kind) ? "law" : "fact" },
      svg("title", {}, label),
      svg("rect", { x: left, y: y(node) - 12, width: right - left, height: 24, rx: 4 }),
      svg("text", { x: WIDTH / 2, y: y(node) }, fitted(kind === "provision" ? label.replace(/（[^（]*）$| \([^(]*\)$/, "") : label)),
    );
  };
  return svg("svg", { viewBox: `0 0 ${WIDTH} ${height}`, class: "graph", role: "img", "aria-label": say("graph") },
    edges.filter(Boolean).map((d) => svg("path", { d })),
    steps.map((d) => svg("path", { d, class: "step" })),
    nodes.map(box),
    end(END, "query"),
    end(WIDTH - END, "this_case"),
  );
}
