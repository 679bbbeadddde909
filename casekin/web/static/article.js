// One provision: its text, its place in the act, and what refers to it.

import { fetchArticle } from "./api.js";
import { button, h } from "./dom.js";
import { caseLink, particulars } from "./hit.js";
import { articleText, provisionLink } from "./law.js";
import { go, kept } from "./session.js";
import { provisionLabel, say } from "./words.js";

export async function articleView({ name }) {
  const found = await fetchArticle(name);
  const panel = (title, rows) => h("section.card", {}, h("h2", {}, title), rows.length ? rows : h("p.quiet", {}, say("none")));
  return [
    h("div.bar", {},
      button(".link", say("back"), () => history.back()),
      h("span.spring"),
      found.case_count > 0 && button("", say("search_its_cases"), () => go({ view: "search", search: { text: name, as_of: kept.get("search")?.as_of } })),
    ),
    h("article.card", {},
      h("h1", {}, provisionLabel(found)),
      h("p.quiet", {}, found.headings.join(" › ")),
      articleText(found, true),
    ),
    panel(say("referred_to_by"), found.referred_to_by.map((other) => [h("p", {}, provisionLink(other)), articleText(other)])),
    panel(say("citing_cases", found.case_count), found.cases.map((other) => [caseLink(other), particulars(other)])),
  ];
}
