// What the library holds: its cases, its statutes, and the cases that may have been misread.

import { ask, attempt } from "./api.js";
import { batched, button, fill, h, notice, segments, sentence } from "./dom.js";
import { caseLink } from "./hit.js";
import { searchOf } from "./matter.js";
import { changeFilters } from "./query.js";
import { listed } from "./search.js";
import { go, redraw } from "./session.js";
import { erased, twinsCard, uploadPanel } from "./upload.js";
import { say } from "./words.js";

const BATCH = 50;
const TABS = { add: uploadPanel, cases: casesPanel, statutes: actsPanel, doubts: doubtsPanel };
let removal = null; // what the last removal had to say, until it has been shown

export async function libraryView(state, health) {
  if (!health.cases && !health.articles) return uploadPanel(state, health);
  const tab = state.tab ?? (localStorage.job || state.ticket || health.demo_query ? "add" : health.cases ? "cases" : "statutes");
  const content = await TABS[tab](state, health);
  const [said] = [removal, (removal = null)];
  return [
    h("div.bar.heading", {}, h("h1", {}, say("screen_library")),
      segments(say("screen_library"), Object.keys(TABS), tab, (name) => say(`tab_${name}`), (name) => go({ view: "library", tab: name }))),
    said,
    content,
  ];
}

// `then` shows the notices in the case's place, where drawing the list again would take long.
export function tending(found, health, then) {
  const remove = attempt(async () => {
    const notes = await erased([found.id], say("remove_question", found.title));
    if (!notes) return;
    const said = [notice(say("removed", found.title)), notes];
    dispatchEvent(new Event("changed"));
    if (then) return then(said);
    removal = said;
    if (history.state.view === "library") redraw();
    else go({ view: "library", tab: "cases" });
  });
  return !health.demo_query && [
    button(".link", say("correct"), () => go({ view: "correction", id: found.id })),
    button(".link.danger", say("remove_case"), remove),
  ];
}

async function casesPanel(state, health) {
  const search = searchOf(state.search);
  const list = await listed(search, state, health, (found) => tending(found, health));
  const onsubmit = attempt(async ({ target }) => {
    const where = target.where.value.trim() || null;
    await ask("list", { filters: { where }, limit: 0 });
    changeFilters((now) => ({ ...now, where }));
  });
  return [
    health.cases > 0 && h("form.bar.finder", { onsubmit, autocomplete: "off" },
      h("input", { name: "where", "data-key": "where", "aria-label": say("where"), placeholder: say("find_hint"), value: search.filters?.where ?? "" }),
      h("button", { "data-key": "find" }, say("find"))),
    list,
  ];
}

async function actsPanel() {
  const acts = (await ask("acts")).sort((a, b) => b.articles - a.articles);
  const row = ({ name, edition, articles }) => h("div.bar.head.line", {},
    h("span.spring", {}, button(".link", name, () => go({ view: "act", name }))),
    h("span.quiet", {}, [edition, say("article_count", articles.toLocaleString())].filter(Boolean).join(" · ")));
  const list = h("div.card");
  const show = async (typed = "") => {
    const found = acts.filter(({ name }) => name.toLowerCase().includes(typed.trim().toLowerCase()));
    fill(list, h("h2", {}, say("act_count", found.length.toLocaleString())), await batched(found.length, BATCH, (start, end) => found.slice(start, end).map(row)));
  };
  await show();
  return h("div.middle", {},
    acts.length ? [h("div.bar.finder", {}, h("input", { "aria-label": say("act_name"), placeholder: say("act_name"), oninput: ({ target }) => show(target.value) })), list] : notice(say("no_acts")));
}

export async function actView({ name }) {
  const order = new Intl.Collator("en", { numeric: true });
  const articles = (await ask("act", { name })).sort((a, b) => order.compare(a.number, b.number));
  const headingOf = (place) => articles[place]?.headings.join(" › ");
  return h("div.middle", {},
    button(".link", say("back"), () => history.back()),
    h("article.card", {}, h("h1", {}, name), articles.map((article, place) => [
      headingOf(place) && headingOf(place) !== headingOf(place - 1) && h("h2.part", {}, headingOf(place)),
      h("div.provision", {}, button(".link", article.number, () => go({ view: "article", name: article.name })), h("div.text", {}, article.text)),
    ])),
  );
}

async function doubtsPanel(_, health) {
  const { cases, twins } = await ask("doubts");
  const row = (found) => {
    const card = h("article.card.hit", {},
      h("div.bar.head", {}, h("h3", {}, caseLink(found)), tending(found, health, (said) => fill(card, said))),
      h("p.quiet", {}, found.case_number),
      h("ul.reasons", {}, found.doubts.map(({ text }) => h("li", {}, sentence(text)))));
    return card;
  };
  return h("div.middle", {},
    await batched(twins.length, 2, (start, end) => Promise.all(twins.slice(start, end).map((ids) => twinsCard(ids)))),
    h("h2", {}, say("with_count", say("tab_doubts"), cases.length.toLocaleString())),
    h("p.quiet", {}, say(cases.length ? "doubts_hint" : "no_doubts")),
    await batched(cases.length, BATCH, (start, end) => cases.slice(start, end).map(row)),
  );
}
