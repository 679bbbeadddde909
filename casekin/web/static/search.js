// The query, and what it finds.

import { ask, attempt, download, fetchCase } from "./api.js";
import { chart } from "./chart.js";
import { alertWith, button, h } from "./dom.js";
import { facets } from "./facets.js";
import { hitCard } from "./hit.js";
import { lawPanel } from "./law.js";
import { amend, current, go, kept } from "./session.js";
import { language, say } from "./words.js";

const SIZES = [10, 20, 50];

export async function searchView(state, health) {
  const { search } = state;
  const form = queryForm(state, health);
  if (!search) return form;
  const change = (changes) =>
    go({ view: "search", search: { ...search, ...changes }, draft: current().draft, scroll: scrollY });
  let result;
  try {
    result = await ask("search", search);
  } catch (error) {
    alertWith(error.message);
    return form;
  }
  kept.set("search", search);
  const like = search.like && (await fetchCase(search.like));
  const save = (format) =>
    button("", format === "csv" ? "CSV" : "Excel",
      attempt(() => download("export", { ...search, format, language }, `${say("hits")}.${format}`)));
  const size = h("select", { "aria-label": say("shown", ""), onchange: () => change({ k: +size.value }) },
    SIZES.map((k) => h("option", { value: k, selected: k === search.k }, say("shown", k))));
  return [
    form,
    like && h("h1.card", {}, say("like_case", like.title)),
    result.notes.map((note) => h("p.notice", { role: "status" }, note[0].toUpperCase() + note.slice(1))),
    lawPanel(result, search, change),
    health.cases > 0 && h("div.columns", {},
      h("section", {},
        h("div.bar", {}, h("h2", {}, say("hits")), size, save("xlsx"), save("csv")),
        result.hits.length ? result.hits.map((hit) => hitCard(hit, search)) : h("p.card", {}, say("no_hits")),
      ),
      h("aside", {}, await facets(result.hits, search, change, health), chart(result.hits.filter(({ match }) => match === "strong"))),
    ),
  ];
}

function queryForm({ search = {}, draft = search }, health) {
  const onchange = () => amend({ draft: { text: facts.value, issue: issue.value, as_of: day.value } });
  let typing; // browsers limit how often the history may be changed
  const oninput = () => {
    clearTimeout(typing);
    typing = setTimeout(() => [facts, issue].includes(document.activeElement) && onchange(), 300);
  };
  const facts = h("textarea", {
    "aria-label": say("facts"), placeholder: say("facts_hint"), value: draft.text ?? "", rows: 4, onchange,
  });
  const issue = h("input", { "aria-label": say("issue"), placeholder: say("issue_hint"), value: draft.issue ?? "", onchange });
  const day = h("input", { type: "date", max: "9999-12-31", value: draft.as_of ?? "", onchange });
  const read = async (file) => {
    if (!file) return;
    const body = new FormData();
    body.append("file", file);
    facts.value = (await ask("text", body)).text;
    onchange();
  };
  const chooser = h("input", { type: "file", hidden: true, onchange: attempt(() => read(chooser.files[0])) });
  const submit = () => {
    const asked = { text: facts.value.trim() || null, issue: issue.value.trim() || null, as_of: day.value || null };
    if (!asked.text && !asked.issue) return alertWith(say("need_facts"));
    clearTimeout(typing);
    amend({ draft: search });
    const isSame = asked.text ? asked.text === search.text : asked.issue === search.issue && !search.text;
    // Corrections and filters belong to the facts that they were made for.
    go({ view: "search", search: isSame ? { ...search, ...asked } : asked });
  };
  const onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
  const ondrop = (event) => {
    const [file] = event.dataTransfer.files;
    if (file) attempt(() => read(file))(event);
  };
  const tryDemo = () => {
    facts.value = health.demo_query;
    submit();
  };
  return h("form.card.query", { onsubmit, ondrop, oninput, autocomplete: "off" },
    facts,
    h("div.bar", {},
      issue,
      h("label.day", { title: health.register ? say("pair", say("register"), health.register) : "" }, say("as_of"), day),
      health.demo_query && !search.text && !search.like && button("", say("demo_query"), tryDemo),
      button("", say("choose_file"), () => chooser.click()),
      chooser,
      h("button.primary", {}, say("search")),
    ),
  );
}
