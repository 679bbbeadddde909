// The law: the provisions for a question, and one provision with what refers to it.

import { ask, attempt, fetchArticle } from "./api.js";
import { checkPanel } from "./check.js";
import { alertWith, button, h, notice, panel, segments } from "./dom.js";
import { caseLink, particulars } from "./hit.js";
import { articleText, provisionLink } from "./law.js";
import { keep, matter, update } from "./matter.js";
import { go, redraw } from "./session.js";
import { provisionLabel, say } from "./words.js";

const SHOWN = 10;

export async function lawView(state, health) {
  const tabs = { provisions: provisionsPanel, check: checkPanel };
  const tab = state.tab ?? "provisions";
  return h("div.middle", {},
    h("div.bar.heading", {}, h("h1", {}, say("screen_law")),
      segments(say("screen_law"), Object.keys(tabs), tab, (name) => say(`tab_${name}`), (name) => go({ view: "law", tab: name }))),
    await tabs[tab](state, health),
  );
}

async function provisionsPanel(_, health) {
  const own = matter();
  const text = own.question || own.facts.trim();
  const found = text && (await ask("statutes", { text, k: SHOWN, as_of: own.as_of || null }).catch((error) => alertWith(error.message)));
  const onsubmit = attempt(({ target }) => {
    update((now) => Object.assign(now, { question: target.question.value.trim(), as_of: target.as_of.value }));
    redraw();
  });
  const card = (provision, place) => h("article.card.statute", {},
    h("div.bar.head", {}, h("h2", {}, provisionLink(provision)), provision.score < 1 && h("span.quiet", {}, say("chance", Math.round(100 * provision.score) || "<1"))),
    h("p.quiet", {}, provision.headings.join(" › ")),
    articleText(provision, place < 3),
  );
  return [
    h("form.card", { onsubmit, autocomplete: "off" },
      h("div.bar", {},
        h("input", { name: "question", "data-key": "question", "aria-label": say("question"), placeholder: say(`question_hint_${health.jurisdiction}`), value: own.question }),
        h("label.inline", {}, say("as_of"), h("input", { name: "as_of", type: "date", max: "9999-12-31", value: own.as_of })),
        h("button.primary", { "data-key": "find" }, say("find"))),
      health.register && h("p.quiet", {}, say("pair", say("register"), health.register)),
    ),
    found && [
      found.provisions.length ? h("p.quiet", {}, say(own.question ? "law_for_question" : "law_for_facts")) : notice(say("no_provisions")),
      found.provisions.map(card),
    ],
  ];
}

export async function articleView({ name }) {
  const found = await fetchArticle(name);
  const listed = (title, rows) => panel(title, rows.length ? rows : h("p.quiet", {}, say("none")));
  return h("div.middle", {},
    h("div.bar.heading", {},
      button(".link", say("back"), () => history.back()),
      h("span.spring"),
      found.case_count > 0 && button("", say("search_its_cases"), () => go({ view: "search", search: keep({ text: name, kind: "provision" }) })),
    ),
    h("article.card.statute", {},
      h("h1", {}, provisionLabel(found)),
      h("p.quiet", {}, found.headings.join(" › ")),
      articleText(found, true),
    ),
    listed(say("referred_to_by"), found.referred_to_by.map((other) => h("div.line", {}, provisionLink(other), articleText(other)))),
    listed(say("citing_cases", found.case_count), found.cases.map((other) => h("div.line", {}, caseLink(other), particulars(other)))),
  );
}
