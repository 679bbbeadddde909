// The form for a query, and the way from one search to the next.

import { ask, attempt } from "./api.js";
import { button, field, folding, h, isNarrow, notice } from "./dom.js";
import { forget, isForeign, isSameMatter, isTaken, keep, matter, newMatter, searchOf, titleOf, update } from "./matter.js";
import { current, go, redraw, stay } from "./session.js";
import { say } from "./words.js";

// The search that was asked for last, which may not be on the screen yet.
const latest = () => searchOf(current().search);
export const changeSearch = (changes) => stay({ search: keep({ ...latest(), ...changes }), offset: 0 });
export const changeFilters = (change) => changeSearch({ filters: change(latest().filters ?? {}) });

function startMatter(search, as_of = "") {
  const id = newMatter();
  update((own) => (own.as_of = as_of), id);
  go({ view: "search", matter: id, search: keep(search, id) });
}

async function run({ text, issue, where, as_of }) {
  const [before, own] = [latest(), matter()];
  const kind = text && (await ask("asking", { text }));
  if (own.id !== current().matter) return;
  // Corrections and filters belong to the facts that they were made for, and outlive a small edit.
  const isSame = text ? before.text && isSameMatter(text, before.text) : !before.text;
  const kept = isSame ? before : {};
  // Other facts may be another client's, so they do not get what was left in the form.
  const isOther = !isSame && isForeign({ kind, text }, own);
  const fresh = (value, old) => (isOther && value === old ? "" : value);
  const search = { ...kept, text, kind, issue: fresh(issue, before.issue), filters: { ...kept.filters, where: fresh(where, before.filters?.where) } };
  update((now) => (now.draft = null));
  if (isOther && !isTaken(own)) return startMatter(search, fresh(as_of, own.as_of));
  update((now) => (now.as_of = as_of));
  go({ view: "search", search: keep(search) });
}

// Other facts were searched in a matter that has a name or picks.
export function foreignNotice(id) {
  const [search, own] = [searchOf(id), matter()];
  if (!isForeign(search, own)) return null;
  const move = () => {
    const ids = Object.keys(own.searches).filter((other) => own.searches[other].text === own.searches[id].text);
    const picks = matter().picks.filter((one) => ids.includes(one.search));
    startMatter(search);
    update((now) => (now.picks = picks.map((one) => ({ ...one, search: current().search }))));
    update((old) => (old.picks = old.picks.filter((one) => !ids.includes(one.search))), own.id);
    forget(ids, own.id);
  };
  const adopt = () => {
    update((now) => Object.assign(now, { facts: search.text, searched: now.searches[id].text }));
    redraw();
  };
  return notice(say("other_facts", titleOf(own)), button("", say("start_matter"), move), button("", say("adopt_facts"), adopt));
}

export function queryForm(id, health) {
  const [search, own] = [searchOf(id), matter()];
  const searched = { text: search.text, issue: search.issue, where: search.filters?.where, as_of: own.as_of, ...(!id && { text: own.facts }) };
  const given = own.draft && own.draft.of === (id ?? null) ? own.draft : searched;
  const values = () => Object.fromEntries(["text", "issue", "where", "as_of"].map((name) => [name, form.elements[name].value.trim()]));
  const oninput = () => update((now) => (now.draft = { ...values(), text: facts.value, of: current().search ?? null }));
  const submit = attempt(() => run(values()));
  const facts = h("textarea", {
    name: "text", "data-key": "text", "aria-label": say("facts"), placeholder: say("facts_hint"), value: given.text ?? "", rows: id ? 2 : 5,
    onkeydown: (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && submit(event),
  });
  const read = async (file) => {
    if (!file) return;
    const body = new FormData();
    body.append("file", file);
    facts.value = (await ask("text", body)).text;
    oninput();
  };
  const chooser = h("input", { type: "file", hidden: true, onchange: attempt(() => read(chooser.files[0])) });
  const ondrop = (event) => {
    const [file] = event.dataTransfer.files;
    if (file) attempt(() => read(file))(event);
  };
  const tryDemo = () => {
    facts.value = health.demo_query;
    submit();
  };
  const form = h("form.card.query", { onsubmit: submit, ondrop, oninput, autocomplete: "off" },
    facts,
    h("div.options", {},
      folding(".terms", `terms ${id}`, !isNarrow(), given.issue || given.where || given.as_of || say("more_terms"), h("div.fields", {},
        field(say("issue"), "input", "issue", { placeholder: say("issue_hint"), value: given.issue ?? "" }),
        field(say("where"), "input", "where", { placeholder: say(`where_hint_${health.jurisdiction}`), value: given.where ?? "", title: say("where_help") }),
        field(say("as_of"), "input", "as_of", { type: "date", max: "9999-12-31", value: given.as_of, title: health.register ? say("pair", say("register"), health.register) : "" }),
      )),
      h("div.bar.end", {},
        health.demo_query && !id && button("", say("demo_query"), tryDemo),
        button("", say("choose_file"), () => chooser.click()),
        chooser,
        h("button.primary", { "data-key": "search" }, say("search")),
      ),
    ),
  );
  return form;
}
