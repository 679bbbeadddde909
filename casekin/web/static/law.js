// The inferred law, which a lawyer corrects.

import { ask, attempt } from "./api.js";
import { button, folding, h } from "./dom.js";
import { bodyOf, searchOf } from "./matter.js";
import { current, go } from "./session.js";
import { lawLabel, nameOf, provisionLabel, say } from "./words.js";

const MARKS = { kept: "span", removed: "del", added: "ins" };
const lawLink = (name) => button(".link.title", lawLabel(name), () => go({ view: "article", name }));
export const provisionLink = (provision) => lawLink(nameOf(provision));

export function lawPanel(result, search, change, isOpen) {
  const { assume = [], exclude = [] } = search;
  const corrected = (name, list) => {
    const now = searchOf(current().search); // a correction may still be loading
    const without = (names = []) => names.filter((other) => other !== name);
    const lists = { assume: without(now.assume), exclude: without(now.exclude) };
    lists[list]?.push(name);
    return lists;
  };
  const act = (word, name, list) =>
    button(".link.act", say(word), () => change(corrected(name, list)), { "aria-label": `${say(word)} ${name}`, "data-key": `law ${name}` });
  const row = (name, score, ...rest) =>
    h("li", {},
      h("div.bar.head", {},
        h("strong", {}, name.includes(":") ? lawLink(name) : name),
        h("span.acts", {},
          h("span.quiet", {}, `${Math.round(100 * score)}%`),
          score < 1 && act("confirm", name, "assume"),
          !assume.includes(name) && act("strike", name, "exclude"),
        ),
      ),
      rest,
    );
  const subjects = [...result.charges, ...result.causes].sort((a, b) => b.score - a.score);
  const names = [...subjects.map(({ name }) => name), ...result.provisions.map(provisionLabel)];
  const field = h("input", { "aria-label": say("add"), "data-key": "add", placeholder: say("add_hint"), required: true });
  const onsubmit = attempt(async () => {
    const lists = corrected((await ask("law", { name: field.value })).name, "assume");
    await ask("search", { ...bodyOf(search), ...lists, k: 1 }); // a refusal leaves the results as they are
    change(lists);
  });
  const chip = (tag, word) => (name) =>
    h("span.chip", {}, say("pair", say(word), ""), h(tag, {}, lawLabel(name)), act("undo", name));
  return folding(".card.law", "law", isOpen, [h("h2", {}, say("law")), h("span.gist", {}, names.slice(0, 2).join(say("comma")))],
    h("p.quiet", {}, say(names.length ? "law_hint" : "no_law")),
    names.length > 0 && h("ul.lines", {},
      subjects.map(({ name, score }) => row(name, score)),
      result.provisions.map((p) => row(nameOf(p), p.score, articleText(p, false))),
    ),
    h("div.bar.chips", {}, assume.map(chip("b", "assume")), exclude.map(chip("s", "exclude"))),
    h("form.bar.head", { onsubmit, autocomplete: "off" }, field, h("button", {}, say("add"))),
  );
}

const difference = (parts = []) => parts.length > 0 &&
  h("details.difference", {}, h("summary", {}, say("difference")),
    h("div.text", {}, parts.map(({ kind, text }) => h(MARKS[kind], {}, text))));

export function articleText(article, isOpen) {
  const { text, status, edition, is_of_day, amendments = [], successors = [], predecessors = [] } = article;
  const folded = (words, open) => h("details.article", { open }, h("summary", {}, words));
  const linked = (key) => (other) => [
    h(other.change === "changed" ? "p.today.changed" : "p.today", {},
      say(key, provisionLabel(other), say(other.origin), say(`change_${other.change ?? "unknown"}`))),
    other.note && h("p.changed", {}, other.note),
    other.text && folded(other.text, isOpen && !text),
    difference(other.difference),
  ];
  const hasEnded = ["repealed", "superseded"].includes(status);
  return [
    text ? folded(text, isOpen) : h("p.quiet", {}, say("not_loaded")),
    edition && (is_of_day === false || ("amendments" in article && !is_of_day)) && h("p.today", {}, say("other_edition", edition)),
    amendments.map(({ date, note }) => h("p.changed", {}, say("amended", date), " ", note)),
    difference(article.difference),
    successors.map(linked("successor")),
    hasEnded && !successors.length && h("p.today", {}, say(article.no_successor ? "no_successor" : "successor_unknown")),
    predecessors.map(linked("predecessor")),
  ];
}
