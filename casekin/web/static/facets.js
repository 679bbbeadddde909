// Narrow a search. The values that the hits have come first, with their counts.

import { ask } from "./api.js";
import { button, h } from "./dom.js";
import { say } from "./words.js";

const FIELDS = ["court_level", "region", "year", "charges", "cause", "procedure", "outcome", "result"];
let counted = {}; // counting reads every case, so it is done once for each size of the library

const derived = (hit) => ({ year: hit.date?.slice(0, 4), result: [hit.result, ...hit.defendants.map(({ result }) => result)] });
const valuesOf = (hit, field) => [...new Set([{ ...hit, ...derived(hit) }[field]].flat())].filter(Boolean);
const chosenOf = (filters, field) => (field === "year" ? filters.since?.slice(0, 4) : [filters[field]].flat()[0]);

function filterFor(field, value) {
  if (field === "year") return { since: value ? `${value}-01-01` : null, until: value ? `${value}-12-31` : null };
  return field === "charges" ? { charges: value ? [value] : [] } : { [field]: value || null };
}

export async function facets(hits, { filters = {} }, change, { cases }) {
  if (counted.cases !== cases) counted = { cases, fields: await ask("facets") };
  const menus = FIELDS.filter((field) => Object.keys(counted.fields[field]).length).map((field) => {
    const counts = Map.groupBy(hits.flatMap((hit) => valuesOf(hit, field)), (value) => value);
    const found = [...counts].sort((a, b) => b[1].length - a[1].length);
    const others = Object.keys(counted.fields[field]).filter((value) => value !== "unknown" && !counts.has(value));
    if (field === "year") others.sort().reverse();
    const option = (value, count = "") =>
      h("option", { value, selected: value === chosenOf(filters, field) }, say(value), count);
    const group = (name, options) => options.length > 0 && h("optgroup", { label: say(name) }, options);
    const onchange = ({ target }) => change({ filters: { ...filters, ...filterFor(field, target.value) } });
    return h("label", {}, say(field),
      h("select", { name: field, onchange },
        h("option", { value: "" }, say("any")),
        group("among_hits", found.map(([value, uses]) => option(value, ` (${uses.length})`))),
        group("elsewhere", others.map((value) => option(value))),
      ),
    );
  });
  const isFiltered = FIELDS.some((field) => chosenOf(filters, field));
  return h("section.card.facets", {},
    h("div.bar", {}, h("h2", {}, say("filters")), isFiltered && button(".link", say("clear"), () => change({ filters: {} }))),
    menus,
  );
}
