// Read one judgment, or two side by side.

import { ask, fetchCase } from "./api.js";
import { button, h, highlighted } from "./dom.js";
import { graphPicture } from "./graph.js";
import { caseLink, instances, overruled, particulars, reasons, tags, tick, verdict, wordsOf } from "./hit.js";
import { articleText, provisionLink } from "./law.js";
import { tending } from "./library.js";
import { bodyOf, isQuery, keep, searchOf } from "./matter.js";
import { go } from "./session.js";
import { nameOf, provisionLabel, say } from "./words.js";

const TITLED = ["holding", "parties", "facts", "reasoning", "verdict"];
const back = () => button(".link", say("back"), () => history.back());
const heading = (found) => [h("h1", {}, found.title), particulars(found), tags(found), verdict(found)];

export async function caseView({ id, search }, health) {
  const found = await fetchCase(id);
  const asked = searchOf(search);
  const isAsked = isQuery(asked) && asked.like !== id && asked.kind !== "number";
  const [hit] = isAsked ? (await ask("search", { ...bodyOf(asked), filters: {}, within: [id] }).catch(() => ({ hits: [] }))).hits : [];
  const articles = new Map(found.provisions.map((provision) => {
    const own = (list) => list.find((other) => nameOf(other) === nameOf(provision));
    const text = articleText({ ...provision, ...own(found.articles), ...own(found.successors) }, false);
    return [nameOf(provision), h("li", { tabIndex: -1 }, h("strong", {}, provisionLink(provision)), text)];
  }));
  const panel = (title, ...content) => h("section.card", {}, h("h2", {}, say(title)), content);
  const treatments = (other) => found.treatments.filter(({ of, by }) => [of, by.id].includes(other.id))
    .map(({ kind, passage }) => h("p.quiet", {}, h("span.tag", {}, say(kind)), " ", passage));
  const linked = (name) => panel(name, found[name].length
    ? found[name].map((other) => h("div.line", {}, caseLink(other, search), particulars(other), treatments(other)))
    : h("p.quiet", {}, say("none")));
  return [
    h("div.bar.heading", {}, back(), h("span.spring"), tending(found, health), tick(found, search),
      button("", say("more_like"), () => go({ view: "search", search: keep({ like: id }) }))),
    h("div.reading", {},
      h("article.card", {}, heading(found), overruled(found, search), instances(found, search), sections(found, wordsOf(hit), articles)),
      h("aside", {},
        hit && panel("graph", graphPicture(hit), reasons(hit)),
        articles.size > 0 && panel("provisions", h("ul.lines.articles", {}, [...articles.values()])),
        linked("cites"),
        linked("cited_by"),
      ),
    ),
  ];
}

function sections(found, words, articles) {
  const characters = [...found.text]; // the server counts code points, and a string does not
  const slice = (start, end) => characters.slice(start, end).join("");
  const citations = found.citations.filter((cited) => articles.has(nameOf(cited))).sort((a, b) => a.start - b.start);
  const stretch = (start, end) => {
    const parts = [];
    if (characters[start] === "\n") start += 1;
    for (const cited of citations) {
      if (cited.start < start || cited.end > end) continue;
      const onclick = (event) => {
        event.preventDefault();
        const article = articles.get(nameOf(cited));
        article.querySelector("details")?.setAttribute("open", "");
        article.focus();
      };
      const link = h("a", { href: "#", title: provisionLabel(cited), onclick }, slice(cited.start, cited.end));
      parts.push(highlighted(slice(start, cited.start), words), link);
      start = cited.end;
    }
    return h("div.text", {}, parts, highlighted(slice(start, end), words));
  };
  const cuts = Object.entries(found.sections).map(([name, { start }]) => [name, start]).sort((a, b) => a[1] - b[1]);
  return [["", 0], ...cuts].map(([name, start], place) => {
    const end = cuts[place]?.[1] ?? characters.length;
    return end > start && [TITLED.includes(name) && h("h2", {}, say(name)), stretch(start, end)];
  });
}

export async function pairView({ ids }) {
  const cases = await Promise.all(ids.map(fetchCase));
  const [likeness] = (await ask("compare", { a: { id: ids[0] }, b: { id: ids[1] } })).pairs;
  const listed = (title, part) => {
    const elements = likeness.elements[part].map((name) => name.split("/").at(-1));
    const names = [...likeness.provisions[part].map(provisionLabel), ...elements];
    return names.length > 0 && h("p", {}, h("b", {}, say("pair", say(title), "")), names.join(say("comma")));
  };
  const row = (cell) => h("div.pair", {}, cases.map((found, place) => h("div.card", {}, cell(found, place))));
  const textOf = (found, name) => {
    const { start, end } = found.sections[name] ?? { start: 0, end: 0 };
    return [...found.text].slice(start, end).join("").trim();
  };
  // Two copies of a judgment may differ in a single line.
  const lines = cases.map(({ text }) => new Set(text.split("\n").map((line) => line.trim())));
  const isTwin = cases[0].case_number && cases[0].case_number === cases[1].case_number;
  const marked = (text, place) => text.split(/(?<=\n)/).map((line) =>
    (isTwin && ![...lines[1 - place]].some((other) => other.includes(line.trim())) ? h("mark", {}, line) : line));
  const names = TITLED.filter((name) => cases.some((found) => name in found.sections));
  return [
    back(),
    h("section.card", {}, h("h2", {}, say("similarity", likeness.similarity.toFixed(2))), listed("shared", "shared")),
    row((found, place) => [heading(found), listed("only_here", place ? "only_second" : "only_first")]),
    names.map((name) => row((found, place) => [h("h2", {}, say(name)), h("div.text", {}, marked(textOf(found, name), place))])),
  ];
}
