// Narrow a search or a list. Each value has its count in the library, under the present filters.

import { ask, attempt } from "./api.js";
import { button, field, folding, h, isNarrow } from "./dom.js";
import { say } from "./words.js";

const FACETS = ["charges", "cause", "result", "circumstances", "court_level", "region", "year", "procedure", "outcome", "authority", "kind", "form"];
const OPEN = 5; // facets that start unfolded
const SHOWN = 5; // values, before the rest are asked for
const LISTS = ["charges", "circumstances", "amounts", "indicted", "not_convicted_of", "provisions"];
const CRIMINAL = ["amounts", "sentence", "indicted", "not_convicted_of"];
const TYPED = ["court", "since", "until", "provisions", ...CRIMINAL];
const RESULTS = ["upheld", "partly upheld", "dismissed", "withdrawn", "convicted", "acquitted"];

const valuesOf = (filters, name) => [filters[name] ?? []].flat();
const isChosen = (filters, name, value) =>
  name === "year" ? filters.since === `${value}-01-01` && filters.until === `${value}-12-31` : valuesOf(filters, name).includes(value);

function toggled(filters, name, value) {
  const isOn = isChosen(filters, name, value);
  if (name === "year") return { ...filters, since: isOn ? null : `${value}-01-01`, until: isOn ? null : `${value}-12-31` };
  const others = valuesOf(filters, name).filter((other) => other !== value);
  return { ...filters, [name]: LISTS.includes(name) ? (isOn ? others : [...others, value]) : isOn ? null : value };
}

const filterWords = (name, value) => say("pair", say(name), FACETS.includes(name) ? say(value) : value);
export const describeFilters = (filters = {}) =>
  Object.keys(filters).flatMap((name) => valuesOf(filters, name).map((value) => filterWords(name, value)));

// `change` takes a function of the filters, since those on the screen may be older than the last choice.
export function filterChips(filters = {}, change) {
  const chips = Object.keys(filters).flatMap((name) => valuesOf(filters, name).map((value) =>
    button(".chip", [filterWords(name, value), h("span", { "aria-hidden": true }, " ×")], () => change((now) => toggled(now, name, value)),
      { "aria-label": `${say("remove")} ${filterWords(name, value)}` })));
  return chips.length > 0 && h("div.bar.chips", {}, chips, button(".link", say("clear"), () => change(() => ({}))));
}

export function filterPanel(counts, filters = {}, change, hits = []) {
  const facet = (name, place) => {
    const inHits = Map.groupBy(hits.flatMap((hit) => (["charges", "cause"].includes(name) ? hit[name] : [])), (value) => value);
    const weight = (value) => (isChosen(filters, name, value) ? Infinity : inHits.get(value)?.length ?? 0);
    const values = Object.keys(counts[name]).filter((value) => value !== "unknown" && !(name === "outcome" && RESULTS.includes(value)));
    if (name === "year") values.reverse();
    else values.sort((a, b) => weight(b) - weight(a) || 0);
    const count = (value) => h("span.quiet", {}, counts[name][value].toLocaleString());
    const row = (value) => button(".value", [h("span", {}, say(value)), " ", count(value)], () => change((now) => toggled(now, name, value)),
      { "aria-pressed": isChosen(filters, name, value), "data-key": `${name} ${value}` });
    const rest = values.slice(SHOWN);
    return values.length > 0 && folding(".facet", name, place < OPEN && !isNarrow(), say(name === "outcome" ? "on_review" : name),
      values.slice(0, SHOWN).map(row),
      rest.length > 0 && folding(".more", `more ${name}`, false, say("show_rest", rest.length), h("div.rest", {}, rest.map(row))),
      counts[name].unknown && h("p.value.quiet", {}, h("span", {}, say("unknown")), count("unknown")),
    );
  };
  const names = TYPED.filter((name) => !CRIMINAL.includes(name) || Object.keys(counts.circumstances).length > 0 || filters[name]);
  const input = (name) => field(say(name), "input", name,
    { value: valuesOf(filters, name).join("; "), ...(["since", "until"].includes(name) ? { type: "date", max: "9999-12-31" } : { placeholder: say(`hint_${name}`) }) });
  const onsubmit = attempt(async ({ target }) => {
    const typed = Object.fromEntries([...new FormData(target)].map(([name, value]) =>
      [name, LISTS.includes(name) ? value.split(/[;；]/).map((part) => part.trim()).filter(Boolean) : value.trim() || null]));
    await ask("list", { filters: typed, limit: 0 }); // a refusal leaves the results and the form as they are
    change((now) => ({ ...now, ...typed }));
  });
  return folding(".card.filters", "filters", !isNarrow(), h("h2", {}, say("filters")),
    h("p.quiet", {}, say("facet_hint")),
    folding(".facet", "typed", false, say("more_filters"), h("form", { onsubmit, autocomplete: "off" }, names.map(input), h("button", { "data-key": "apply" }, say("apply")))),
    FACETS.map(facet),
  );
}
