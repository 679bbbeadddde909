// What courts did in the cases like a query, or in all that pass the filters.

import { ask, attempt, download } from "./api.js";
import { openCounted, outcomeBars, scatter } from "./chart.js";
import { alertWith, batched, button, h, notice, panel, segments, sentence } from "./dom.js";
import { filterChips, filterPanel } from "./filters.js";
import { caseCard } from "./hit.js";
import { bodyOf, isQuery, searchOf } from "./matter.js";
import { changeFilters } from "./query.js";
import { stay } from "./session.js";
import { language, say } from "./words.js";

const BATCH = 20;

export async function statisticsView({ search: id, by = null, scope = "similar" }, health) {
  const title = h("h1", {}, say("statistics"));
  if (!health.cases) return [title, notice(say("no_cases"))];
  const search = searchOf(id);
  const hasQuery = isQuery(search) && search.kind !== "number";
  const body = { ...bodyOf(hasQuery && scope === "similar" ? search : { filters: search.filters }), by };
  const [counts, found] = await Promise.all([
    ask("facets", { filters: search.filters }),
    ask("stats", body).catch((error) => alertWith(error.message)), // the filters stay, to narrow it
  ]);
  const save = (format, label) =>
    button(".link", label, attempt(() => download("stats/file", { ...body, format, language }, `${say("statistics")}.${format}`)));
  return h("div.bench.two", {},
    filterPanel(counts, search.filters, changeFilters),
    h("section.results", {},
      h("div.bar.heading", {}, title,
        hasQuery && segments(say("scope"), ["similar", "whole"], scope, (name) => say(`scope_${name}`), (name) => stay({ scope: name })),
        found?.figures.length > 0 && [save("xlsx", "Excel"), found.points.length > 0 && save("png", say("picture"))]),
      filterChips(search.filters, changeFilters),
      found && [
        notice([say("counted", found.cases.toLocaleString(), found.disputes.toLocaleString()), ...found.notes.map(sentence)].join(" ")),
        found.figures.length > 0 && figures(found, by, id, counts),
      ],
    ),
  );
}

function figures(found, by, id, counts) {
  const groups = Map.groupBy(found.figures, ({ group }) => group);
  const [total] = groups.values();
  const link = ({ group, measure, value, n, ids }) => [
    button(".link.figure", value, () => openCounted(`${group} · ${measure}`, ids, id), { disabled: !ids.length }),
    h("span.quiet", {}, `n = ${n.toLocaleString()}`),
  ];
  const others = [...groups].slice(1);
  const measures = [...new Set(others.flatMap(([, own]) => own.map(({ measure }) => measure)))];
  const ways = [...(found.total.defendants ? ["amount", "circumstance"] : []), ...["region", "year"].filter((name) => Object.keys(counts[name]).length)];
  const cell = (own) => h("td", {}, own ? link(own) : "—");
  return [
    h("div.pair.stacks", {},
      panel(say("key_figures"), h("dl.figures", {}, total.map((own) => h("div", {}, h("dt", {}, sentence(own.measure)), h("dd", {}, link(own)))))),
      h("section.card.chart", {}, h("h2", {}, say("chart")), outcomeBars(found, id)),
    ),
    found.points.length > 0 && panel(say("chart_of", found.points.length.toLocaleString()), scatter(found, id)),
    h("section.card", {},
      h("div.bar.heading", {}, h("h2", {}, say("group")),
        segments(say("group"), ways, by, (way) => say(`group_${way}`), (way) => stay({ by: way === by ? null : way }))),
      others.length > 0 && h("div.scroller", { tabIndex: 0, role: "group", "aria-label": say("group") }, h("table", {},
        h("thead", {}, h("tr", {}, [say("group"), ...measures].map((name) => h("th", { scope: "col" }, sentence(name))))),
        h("tbody", {}, others.map(([name, own]) =>
          h("tr", {}, h("th", { scope: "row" }, name), measures.map((measure) => cell(own.find((one) => one.measure === measure)))))),
      )),
    ),
  ];
}

// The cases behind one figure.
export async function countedView({ title, ids, search }) {
  const cards = async (start, end) => (await ask("briefs", { ids: ids.slice(start, end) })).map((found) => caseCard(found, search));
  return h("div.middle", {},
    button(".link", say("back"), () => history.back()),
    h("h1", {}, sentence(title)),
    h("h2", {}, say("total", ids.length.toLocaleString())),
    await batched(ids.length, BATCH, cards),
  );
}
