// Outcomes across the hits. A search gives each dispute once, and its last instance speaks for it.

import { h } from "./dom.js";
import { say } from "./words.js";

const TERMS = [12, 36, 120];
const PENALTIES = [
  "acquitted", "exempted", "fine", "surveillance", "detention",
  ...TERMS.map((months) => `term_${months}`), "term_more", "life", "death",
];
const CLAIMS = ["upheld", "partly upheld", "dismissed", "withdrawn", "affirmed", "changed", "reversed", "remanded"];

// An upset judgment no longer counts. Affirming, or refusing a retrial, leaves the result below.
function standing(hit) {
  const inForce = [hit, ...hit.instances].filter(({ finality }) => finality === "unverified");
  inForce.sort((a, b) => (b.date ?? "").localeCompare(a.date ?? ""));
  return inForce.find(({ sentence, outcome }) => sentence || ["acquitted", ...CLAIMS.slice(0, 3)].includes(outcome)) ?? inForce[0];
}

function classOf({ sentence, outcome }) {
  if (sentence?.kind !== "imprisonment") return sentence?.kind ?? outcome;
  return sentence.months && `term_${TERMS.find((months) => sentence.months <= months) ?? "more"}`;
}

export function chart(hits) {
  const cases = hits.map(standing).filter((own) => own && [...PENALTIES, ...CLAIMS].includes(classOf(own)));
  if (!cases.length) return null;
  const groups = Map.groupBy(cases, classOf);
  const bars = (title, names) => {
    const rows = names.filter((name) => groups.has(name)).map((name) => {
      const count = groups.get(name).length;
      return h("div.row", {}, h("span", {}, say(name)), h("meter", { value: count / cases.length }), h("span", {}, `${count}`));
    });
    return rows.length > 0 && [h("h3", {}, say(title)), rows];
  };
  const suspended = cases.filter(({ sentence }) => sentence?.is_suspended).length;
  return h("section.card.chart", {},
    h("h2", {}, say("chart")),
    bars("chart_sentences", PENALTIES),
    suspended > 0 && h("p", {}, say("chart_suspended", suspended)),
    bars("chart_claims", CLAIMS),
    h("p.quiet", {}, say("chart_basis", cases.length, hits.length)),
  );
}
