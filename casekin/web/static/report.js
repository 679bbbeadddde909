// A matter's particulars, its picks, and the report on them.

import { ask, attempt, download } from "./api.js";
import { button, confirmed, field, fill, folding, h, notice, panel } from "./dom.js";
import { describeFilters } from "./filters.js";
import { caseCard, caseLink, particulars, tags, tick } from "./hit.js";
import { bodyOf, erase, forget, isForeign, isQuery, matter, matters, newMatter, pick, searchOf, titleOf, update } from "./matter.js";
import { go, redraw } from "./session.js";
import { language, lawLabel, say } from "./words.js";

const MOST_CASES = 200;
const MOST_SEARCHES = 50; // without picks, in a report

export async function matterView(_, health) {
  const ids = matter().picks.map(({ id }) => id);
  const briefs = [];
  for (let start = 0; start < ids.length; start += MOST_CASES) briefs.push(...(await ask("briefs", { ids: ids.slice(start, start + MOST_CASES) })));
  const [own, tiers, excerpts] = [matter(), h("div"), new Map()];
  let turn = 0;
  const review = async () => {
    const [mine, hasForum] = [++turn, Boolean(matter(own.id).forum.trim())];
    fill(tiers, h("p.quiet", {}, say(hasForum ? "working" : "tiers_need_forum")));
    try {
      const draft = await ask("report/draft", reportBody(matter(own.id), health));
      if (mine !== turn) return;
      for (const [id, show] of excerpts) if (draft.excerpts[id]) show(draft.excerpts[id]);
      if (draft.forum) fill(tiers, tierList(draft));
    } catch (error) {
      if (mine === turn) fill(tiers, notice(error.message));
    }
  };
  const view = h("div.bench.two", {},
    matterList(own),
    h("div.results", {},
      particularsForm(own, health, review),
      pickList(own, new Map(briefs.map((found) => [found.id, found])), excerpts),
      health.jurisdiction === "china" ? panel(say("tier_search"), tiers) : tiers,
      searchList(own),
      reportForm(own, health),
    ),
  );
  if (health.jurisdiction !== "china") tiers.hidden = true;
  review();
  return view;
}

function reportBody(own, health) {
  const isPicked = (id) => own.picks.some(({ search }) => search === id);
  const run = Object.keys(own.searches).filter((id) => isPicked(id) || (own.searches[id].hasRun && !isForeign(searchOf(id, own), own)));
  const listed = run.filter((id, place) => isPicked(id) || place >= run.length - MOST_SEARCHES);
  const idsOf = (isIts) => own.picks.filter(({ search }) => isIts(search)).map(({ id }) => id);
  const searches = listed.map((id) => ({ ...bodyOf(searchOf(id, own), own), ids: idsOf((search) => search === id) }));
  const basis = bodyOf(basisOf(own, run), own);
  const others = idsOf((search) => !listed.includes(search));
  const isChinese = health.jurisdiction === "china";
  return {
    searches: others.length ? [...searches, { ...basis, ids: others }] : searches,
    basis, language, matter: own.name, facts: own.facts, issues: own.issues, conclusion: own.conclusion, full_texts: own.full_texts, statistics: own.statistics,
    author: localStorage.author ?? "", forum: isChinese ? own.forum.trim() : "", higher_court: isChinese ? own.higher_court.trim() : "",
    remarks: Object.fromEntries(own.picks.map(({ id, title, case_number, facts, holding, note }) =>
      [id, { name: [title, case_number].filter(Boolean).join(" "), facts, holding, note }])),
  };
}

// The last search of the matter's facts, with its corrections of the law.
function basisOf(own, run) {
  const searches = run.map((id) => searchOf(id, own)).filter((search) => isQuery(search) && search.kind !== "number" && !isForeign(search, own));
  const typed = own.facts.trim() && { text: own.facts };
  const { filters, ...basis } = searches.findLast(({ kind }) => kind === "facts") ?? (typed || (searches.at(-1) ?? { issue: own.issues.trim() || undefined }));
  return basis;
}

const saving = (own) => ({ target: { name, type, checked, value } }) => {
  if (name === "author") localStorage.author = value;
  else update((now) => Object.assign(now, { [name]: type === "checkbox" ? checked : value, edited: { ...now.edited, [name]: true } }), own.id);
};

function matterList(own) {
  const all = matters();
  const row = (other) => button(".value", [h("span", {}, titleOf(other)), " ", h("span.quiet", {}, other.picks.length > 0 && `${other.picks.length}`)],
    () => go({ view: "matter", matter: other.id }), { "aria-pressed": other.id === own.id });
  return h("section.card.matters", {},
    h("div.bar.heading", {}, h("h2", {}, say("matters")), button("", say("new_matter"), () => go({ view: "matter", matter: newMatter() }))),
    h("div.rest", {}, (all.some(({ id }) => id === own.id) ? all : [own, ...all]).map(row)),
    h("p.quiet", {}, say("matters_hint")),
  );
}

function particularsForm(own, health, review) {
  const input = (tag, name, more, label = name) => field(say(label), tag, name, { value: own[name], ...more });
  const courts = h("datalist", { id: "courts" });
  const offer = ({ target }) => target.value.trim() && ask("forums", { typed: target.value.trim() })
    .then((names) => fill(courts, names.map((value) => h("option", { value }))), () => fill(courts));
  const remove = async () => {
    if (!(await confirmed(say("delete_question", titleOf(matter())), say("delete_for_good")))) return;
    erase(own.id);
    go({ view: "matter", matter: newMatter() });
  };
  const onchange = ({ target }) => target.name !== "name" && review();
  return h("form.card", { oninput: saving(own), onchange, onsubmit: (event) => event.preventDefault(), autocomplete: "off" },
    h("div.bar.heading", {}, h("h1", {}, say("matter")), button(".link.danger", say("delete_matter"), remove)),
    h("div.pair.stacks", {},
      input("input", "name", { placeholder: say("matter_hint"), maxLength: 200 }, "matter_name"),
      input("input", "as_of", { type: "date", max: "9999-12-31" }),
      health.jurisdiction === "china" && [
        input("input", "forum", { placeholder: say("forum_hint"), list: "courts", oninput: offer, maxLength: 200 }),
        input("input", "higher_court", { placeholder: say("higher_hint"), list: "courts", oninput: offer, maxLength: 200 }),
      ],
    ),
    courts,
    input("textarea", "facts", { rows: 4 }),
    input("textarea", "issues", { rows: 2, placeholder: say("issues_hint") }),
  );
}

function pickList(own, briefs, excerpts) {
  const present = own.picks.filter(({ id }) => briefs.has(id));
  const chosen = new Set(present.length === 2 ? present.map(({ id }) => id) : []);
  const compare = button("", say("side_by_side"), () => go({ view: "pair", ids: [...chosen] }), { disabled: chosen.size !== 2 });
  const card = (one) => {
    const remove = button(".link", say("remove"), () => {
      pick(one, null, false);
      redraw();
    }, { "aria-label": `${say("remove")} ${one.title}` });
    if (!briefs.has(one.id)) {
      return h("article.card.hit", {}, h("div.bar.head", {}, h("h3", {}, one.title), remove), particulars(one), h("p.tags", {}, h("span.tag.warning", {}, say("pick_gone"))));
    }
    const onchange = ({ target }) => {
      chosen[target.checked ? "add" : "delete"](one.id);
      compare.disabled = chosen.size !== 2;
    };
    const save = ({ target: { name, value } }) => update((now) => Object.assign(now.picks.find(({ id }) => id === one.id) ?? {}, { [name]: value || undefined }), own.id);
    const box = (name, label, rows) => field(say(label), "textarea", name, { value: one[name] ?? "", rows, oninput: save, "data-key": `${name} ${one.id}` });
    const boxes = { facts: box("facts", "key_facts", 5), holding: box("holding", "key_holding", 5) };
    excerpts.set(one.id, (chosenFor) => {
      const now = matter(own.id).picks.find(({ id }) => id === one.id);
      for (const [name, { control }] of Object.entries(boxes)) if (!now?.[name] && control !== document.activeElement) control.value = chosenFor[name];
    });
    const search = own.searches[one.search] && one.search;
    return caseCard(briefs.get(one.id), search,
      [present.length > 2 && h("label.tick", {}, h("input", { type: "checkbox", onchange }), say("compare")), remove],
      search && isForeign(searchOf(search), own) && h("p.changed", {}, say("pick_foreign")),
      folding(".more", `excerpts ${one.id}`, false, say("edit_excerpts"), h("p.quiet", {}, say("excerpts_hint")), boxes.facts, boxes.holding, box("note", "analysis", 3)),
    );
  };
  return h("section.picks", {},
    h("div.bar.heading", {}, h("h2", {}, say("picked", own.picks.length)), present.length > 1 && compare),
    own.picks.length ? own.picks.map(card) : h("p.card.quiet", {}, say("none_picked")),
  );
}

function tierList({ forum, tiers }) {
  const offer = (found) => h("div.offer", {}, h("div.bar.head", {}, h("span.spring", {}, caseLink(found)), tick(found, null, redraw)), particulars(found), tags(found));
  return [
    h("p.quiet", {}, say("pair", say("forum"), forum.name), forum.higher !== "" && [say("semicolon"), say("pair", say("higher_court"), forum.higher ?? say("higher_unknown"))]),
    !tiers.length && notice(say("tiers_need_facts")),
    tiers.map(({ tier, picked, offers }) => h("section.tier", {},
      h("h3", {}, say(`tier_${tier}`), " ", picked > 0 && h("span.tag", {}, say("picked", picked))),
      offers.length ? offers.map(offer) : !picked && h("p.quiet", {}, say("tier_empty")),
    )),
  ];
}

function searchList(own) {
  const ids = Object.keys(own.searches).filter((id) => own.searches[id].hasRun);
  const row = (id) => {
    const { text, like, issue, assume = [], exclude = [], filters } = searchOf(id, own);
    const asked = [text && text.length > 40 ? `${[...text].slice(0, 40).join("")}…` : text, like && say("more_like"), issue].filter(Boolean);
    const corrections = Object.entries({ assume, exclude }).flatMap(([key, names]) => names.map((name) => say("pair", say(key), lawLabel(name))));
    const remove = () => {
      forget([id]);
      redraw();
    };
    return h("li", {}, h("div.bar.head", {},
      h("span.spring", {}, button(".link", asked.join(" · ") || say("by_filters"), () => go({ view: "search", search: id })),
        h("p.quiet", {}, [...corrections, ...describeFilters(filters)].join(" · "))),
      button(".link", say("remove"), remove, { "aria-label": `${say("remove")} ${say("search_number", ids.indexOf(id) + 1)}` })));
  };
  return ids.length > 0 && folding(".card", "searches", false, h("h2", {}, say("with_count", say("searches"), ids.length)), h("ol.searches", {}, ids.map(row)));
}

function reportForm(own, health) {
  const name = () => `${[say("report"), matter().name].filter(Boolean).join(" ")}.docx`;
  const onsubmit = attempt(() => download("report", reportBody(matter(), health), name()));
  return h("form.card", { onsubmit, oninput: saving(own), autocomplete: "off" },
    h("h2", {}, say("report")),
    field(say("author"), "input", "author", { value: localStorage.author ?? "", maxLength: 200 }),
    field(say("conclusion"), "textarea", "conclusion", { rows: 3, value: own.conclusion }),
    h("div.bar.heading", {},
      h("label.tick", {}, h("input", { type: "checkbox", name: "statistics", checked: own.statistics }), say("with_statistics")),
      h("label.tick", {}, h("input", { type: "checkbox", name: "full_texts", checked: own.full_texts }), say("full_texts")),
      h("span.spring"),
      h("button.primary", {}, say("download"))),
  );
}
