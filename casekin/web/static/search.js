// What a search finds; or, without a query, the cases that pass the filters.

import { ask, attempt, download, fetchCase } from "./api.js";
import { openCounted, outcomeBars } from "./chart.js";
import { alertWith, button, fill, folding, h, isNarrow, notice, segments } from "./dom.js";
import { filterChips, filterPanel } from "./filters.js";
import { caseCard, hitCard } from "./hit.js";
import { lawPanel } from "./law.js";
import { bodyOf, isQuery, keep, record, searchOf } from "./matter.js";
import { changeFilters, changeSearch, foreignNotice, queryForm } from "./query.js";
import { current, go, stay } from "./session.js";
import { language, say } from "./words.js";

const FIRST = 10;
const STEP = 20;
const MOST = 200;
const PAGE = 20;
const STANCES = ["accepted", "rejected", "unclear"];

export async function searchView(state, health) {
  const id = state.search;
  const title = h("h1.unseen", {}, say("screen_search"));
  if (!id) return [title, queryForm(id, health), welcome(health)];
  const search = searchOf(id);
  let results;
  try {
    results = await (isQuery(search) ? ranked : listed)(search, state, health);
    record(id, state.matter);
  } catch (error) {
    if (current().search !== id) return null;
    alertWith(error.message);
    results = filterChips(search.filters, changeFilters);
  }
  return [title, queryForm(id, health), foreignNotice(id), results]; // the form comes last, with all that was typed meanwhile
}

const welcome = (health) => h("div.ways", {},
  ["facts", "issue", "terms"].map((way) => h("section", {}, h("h2", {}, say(`way_${way}`)), h("p", {}, say(`way_${way}_how`)))),
  health.cases > 0 && h("p", {}, button(".link", say("browse_all", health.cases.toLocaleString()), () => go({ view: "search", search: keep({}) }))),
);

async function ranked(search, state, health) {
  const [body, k] = [bodyOf(search), state.k ?? FIRST];
  const [result, counts, like] = await Promise.all([
    ask("search", { ...body, k }),
    health.cases > 0 && ask("facets", { filters: search.filters }),
    search.like && fetchCase(search.like),
  ]);
  if (search.kind === "number") return named(result.hits, state.search);
  const { hits } = result;
  const save = (format, label) =>
    button(".link", label, attempt(() => download("export", { ...body, k, format, language }, `${say("hits")}.${format}`)));
  const law = lawPanel(result, search, changeSearch, !isNarrow() || !hits.length);
  const notes = result.notes.map((note) => notice(note));
  if (!counts) return [notes, law];
  return h("div.bench", {},
    filterPanel(counts, search.filters, changeFilters, hits),
    h("aside", { "aria-label": say("law") }, law, hits.some(({ match }) => match === "strong") && outcomes(body, state.search)),
    h("section.results", {},
      h("div.bar.heading", {}, h("h2", {}, like ? say("like_case", like.title) : say("hits")), hits.length > 0 && [save("xlsx", "Excel"), save("csv", "CSV")]),
      filterChips(search.filters, changeFilters),
      notes,
      grouped(hits, state.search),
      hits.length === k && k < MOST && button(".wide", say("more_hits"), () => stay({ k: Math.min(k + STEP, MOST) })),
    ),
  );
}

// A case number has no facts, so no law is inferred from it and nothing is like it.
function named(hits, id) {
  const own = hits.filter(({ reasons }) => reasons.some(({ kind }) => kind === "name"));
  return h("section.results", {}, h("h2.unseen", {}, say("cases")),
    own.length ? own.map((hit) => caseCard({ ...hit, rank: null }, id)) : notice(say("no_such_number")),
    filterChips(searchOf(id).filters, changeFilters));
}

function grouped(hits, id) {
  if (!hits.some(({ holding }) => holding && holding.stance !== "unclear")) return hits.map((hit) => hitCard(hit, id));
  const groups = Map.groupBy(hits, ({ holding }) => holding?.stance ?? "unclear");
  const heading = (stance) => say("with_count", say(`stance_${stance}`), groups.get(stance)?.length ?? 0);
  return [
    h("p.quiet", {}, STANCES.map(heading).join(" · "), " — ", say("stance_hint")),
    STANCES.filter((stance) => groups.has(stance)).map((stance) =>
      folding(`.stance.${stance}`, stance, true, heading(stance), groups.get(stance).map((hit) => hitCard(hit, id)))),
  ];
}

const median = ({ figures }, id) => figures.filter(({ measure }) => measure === say("custody")).map(({ measure, value, ids }) =>
  h("div.bars", {}, h("h3", {}, measure), button(".link.figure", value, () => openCounted(measure, ids, id))));

// It is filled after the hits are shown, since it reads many more cases.
function outcomes(body, id) {
  const content = h("div", {}, h("p.quiet", {}, say("working")));
  ask("stats", body).then(
    (found) => fill(content, h("p.quiet", {}, say("chart_basis", found.disputes)), median(found, id), outcomeBars(found, id),
      found.uncounted > 0 && h("p.quiet", {}, say("uncounted", found.uncounted.toLocaleString())),
      button(".link", say("all_figures"), () => go({ view: "statistics", search: id }))),
    (error) => fill(content, h("p.quiet", {}, error.message)),
  );
  return h("section.card.chart", {}, h("h2", {}, say("chart")), content);
}

// `control` gives what stands beside each case.
export async function listed(search, { search: id, sort = "date", offset = 0 }, health, control = () => undefined) {
  const { filters } = search;
  if (!health.cases) return notice(say("no_cases"));
  const [{ total, cases }, counts] = await Promise.all([ask("list", { filters, sort, offset, limit: PAGE }), ask("facets", { filters })]);
  const briefs = cases.length ? await ask("briefs", { ids: cases.map((found) => found.id) }) : [];
  const orders = ["date", "level", ...(Object.keys(counts.circumstances).length ? ["sentence"] : [])];
  const turn = (label, to) => button("", say(label), () => stay({ offset: Math.max(to, 0), scroll: 0 }), { disabled: to <= -PAGE || to >= total });
  return h("div.bench.two", {},
    filterPanel(counts, filters, changeFilters),
    h("section.results", {},
      h("div.bar.heading", {},
        h("h2", {}, say("total", total.toLocaleString())),
        segments(say("order"), orders, sort, (order) => say(`order_${order}`), (order) => stay({ sort: order, offset: 0 })),
        total > 0 && button(".link", say("all_figures"), () => go({ view: "statistics", search: id })),
      ),
      filterChips(filters, changeFilters),
      total ? briefs.map((found) => caseCard(found, id, control(found))) : h("p.card", {}, say("no_hits")),
      (total > PAGE || offset > 0) && h("div.bar.pager", {},
        turn("previous", offset - PAGE), h("span.quiet", {}, `${Math.floor(offset / PAGE) + 1} / ${Math.ceil(total / PAGE)}`), turn("next", offset + PAGE)),
    ),
  );
}
