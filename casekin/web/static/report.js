// The ticked cases, and the report on them.

import { attempt, download } from "./api.js";
import { button, h } from "./dom.js";
import { caseLink, particulars } from "./hit.js";
import { forget, go, kept, pick, picks, refresh } from "./session.js";
import { language, say } from "./words.js";

export function reportView(_, health) {
  const picked = picks();
  if (!picked.length) return h("p.card", {}, say("none_picked"));
  const groups = Map.groupBy(picked, ({ search }) => JSON.stringify(search));
  const searches = [...groups.values()].map((own) => ({ ...own[0].search, ids: own.map(({ id }) => id) }));
  return h("div.pair.stacks", {}, pickedList(picked), reportForm(searches, health));
}

function pickedList(picked) {
  const chosen = () => picked.filter((_, place) => boxes[place].checked).map(({ id }) => id);
  const onchange = () => (compare.disabled = chosen().length !== 2);
  const boxes = picked.map(({ title }) =>
    h("input", { type: "checkbox", "aria-label": title, checked: picked.length === 2, onchange }));
  const compare = button("", say("side_by_side"), () => go({ view: "pair", ids: chosen() }));
  onchange();
  const remove = (found) => () => {
    if (picked.length === 1) forget();
    pick(found, null, false);
    refresh();
  };
  const clear = () => {
    forget();
    refresh();
  };
  return h("section.card", {},
    h("div.bar", {}, h("h2", {}, say("picked", picked.length)), button(".link", say("clear_picks"), clear)),
    picked.map((found, place) => h("div.bar.picked", {},
      boxes[place],
      h("div.spring", {}, caseLink(found, found.search), particulars(found)),
      button(".link", say("remove"), remove(found)),
    )),
    h("div.bar", {}, compare, h("span.quiet", {}, say("choose_two"))),
  );
}

function reportForm(searches, { jurisdiction }) {
  const asked = {
    facts: searches.find(({ text }) => text)?.text,
    issues: [...new Set(searches.map(({ issue }) => issue).filter(Boolean))].join("\n"),
  };
  const given = { ...asked, ...kept.get("report", {}) }; // only what was edited is kept
  const field = (tag, name, more) =>
    h("label", {}, say(name), h(tag, { name, value: given[name] ?? "", ...more }));
  const oninput = ({ target: { name, type, checked, value } }) =>
    kept.set("report", { ...kept.get("report", {}), [name]: type === "checkbox" ? checked : value });
  const onsubmit = attempt(({ target }) => {
    const fields = Object.fromEntries([...new FormData(target)].map(([name, value]) => [name, value.trim()]));
    return download("report", { ...fields, searches, language }, `${say("report")}.docx`);
  });
  return h("form.card", { onsubmit, oninput, autocomplete: "off" },
    h("h2", {}, say("report")),
    field("input", "author"),
    jurisdiction === "china" && [
      field("input", "forum", { placeholder: say("forum_hint") }),
      field("input", "higher_court", { placeholder: say("higher_hint") }),
    ],
    field("textarea", "facts", { rows: 5 }),
    field("textarea", "issues", { rows: 2 }),
    h("label.tick", {}, h("input", { type: "checkbox", name: "full_texts", value: "true", checked: given.full_texts }), say("full_texts")),
    h("button.primary", {}, say("download")),
  );
}
