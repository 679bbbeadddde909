// Draw the view that the history's state names.

import { ask, showLawOf } from "./api.js";
import { articleView } from "./article.js";
import { caseView, pairView } from "./case.js";
import { alertWith, button, fill, h } from "./dom.js";
import { libraryView } from "./library.js";
import { reportView } from "./report.js";
import { searchView } from "./search.js";
import { current, forget, go, kept, picks, refresh } from "./session.js";
import { language, say, speak } from "./words.js";

const VIEWS = { search: searchView, case: caseView, article: articleView, pair: pairView, report: reportView, library: libraryView };
let health = { cases: 0, articles: 0 };
let turn = 0;

function drawTop() {
  const home = () => go({ view: "search", search: kept.get("search") });
  fill(
    document.getElementById("top"),
    button(".brand", ["casekin", h("span", {}, say("app"))], home),
    h("span.holds", {}, health.cases + health.articles > 0 &&
      say(health.articles ? "holds_statutes" : "holds", health.cases.toLocaleString(), health.articles.toLocaleString())),
    h("nav", {},
      button(".link", say("picked", picks().length), () => go({ view: "report" })),
      button(".link", say("library"), () => go({ view: "library" })),
      button(".link", say("other_language"), () => speak(language === "zh" ? "en" : "zh").then(refresh)),
    ),
  );
}

function tokenView() {
  const field = h("input", { type: "password", required: true, pattern: "[ -~]+" });
  const onsubmit = (event) => {
    event.preventDefault();
    kept.set("token", field.value);
    refresh();
  };
  return h("form.card.narrow", { onsubmit }, h("label", {}, say("token"), field), h("button.primary", {}, say("enter")));
}

async function draw() {
  const own = ++turn;
  const state = current();
  const main = document.getElementById("view");
  alertWith("");
  main.setAttribute("aria-busy", true);
  let view;
  showLawOf((state.search ?? kept.get("search"))?.as_of);
  try {
    health = await ask("health");
    if (kept.get("was_demo") && !health.demo_query) forget();
    kept.set("was_demo", Boolean(health.demo_query));
    view = await (health.cases || health.articles ? VIEWS[state.view] : libraryView)(state, health);
  } catch (error) {
    view = error.status === 401 ? tokenView() : button(".link", say("back"), () => history.back());
    if (error.status !== 401 || kept.get("token")) alertWith(error.message);
  }
  if (own !== turn) return; // a later view has been asked for
  drawTop();
  fill(main, health.demo_query && h("p.notice", {}, say("is_demo")), view);
  main.setAttribute("aria-busy", false);
  scrollTo(0, state.scroll ?? 0);
}

history.scrollRestoration = "manual";
addEventListener("popstate", draw);
addEventListener("navigate", draw);
addEventListener("kept", drawTop);
// A file that is dropped beside its box would otherwise replace the page.
for (const name of ["dragover", "drop"]) {
  addEventListener(name, (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
}
await speak();
draw();
