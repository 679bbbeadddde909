// Draw the view that the history's state names.

import { ask, showLawOf } from "./api.js";
import { articleView, lawView } from "./article.js";
import { caseView, pairView } from "./case.js";
import { correctionView } from "./correction.js";
import { alertWith, button, field, fill, h } from "./dom.js";
import { actView, libraryView } from "./library.js";
import { matter, settle, titleOf } from "./matter.js";
import { matterView } from "./report.js";
import { searchView } from "./search.js";
import { current, go, redraw, refresh, token } from "./session.js";
import { countedView, statisticsView } from "./statistics.js";
import { watchJob } from "./upload.js";
import { language, say, speak } from "./words.js";

// Each with the screen under which it is.
const VIEWS = {
  search: [searchView, "search"], case: [caseView, "search"],
  law: [lawView, "law"], article: [articleView, "law"],
  statistics: [statisticsView, "statistics"], counted: [countedView, "statistics"],
  matter: [matterView, "matter"], pair: [pairView, "matter"],
  library: [libraryView, "library"], act: [actView, "library"], correction: [correctionView, "library"],
};
const SCREENS = ["search", "law", "statistics", "matter", "library"];
const main = document.getElementById("view");
let health = null; // until the token has been taken
let turn = 0;
let drawn = {};

const isEmpty = () => !health.cases && !health.articles;

function drawTop() {
  const own = matter();
  const active = health && (isEmpty() ? "library" : VIEWS[current().view][1]);
  const tab = (view) => button("", [say(`screen_${view}`), view === "matter" && own.picks.length > 0 && h("span.count", {}, `${own.picks.length}`)],
    () => go({ view, ...(["search", "statistics"].includes(view) && { search: (current().view === "statistics" && current().search) || matter().last }) }),
    { "aria-current": view === active ? "page" : "false", disabled: isEmpty() && view !== "library" });
  fill(document.getElementById("top"),
    h("span.brand", {}, "casekin"),
    health && h("nav", {}, SCREENS.map(tab)),
    health && !isEmpty() && [
      h("span.holds", {}, say(health.articles ? "holds_statutes" : "holds", health.cases.toLocaleString(), health.articles.toLocaleString())),
      button(".open-matter", titleOf(own), () => go({ view: "matter" }), { title: say("matter") }),
    ],
    button(".language", say("other_language"), () => speak(language === "zh" ? "en" : "zh").then(redraw)),
  );
}

function tokenView() {
  const onsubmit = (event) => {
    event.preventDefault();
    const given = event.target.token.value.trim();
    if (/[^ -~]/.test(given)) return alertWith(say("token_is_wrong"));
    token.set(given);
    refresh();
  };
  return h("form.card.narrow", { onsubmit }, h("h1", {}, say("app")), h("p", {}, say("token_hint")),
    field(say("token"), "input", "token", { type: "password", required: true }), h("button.primary", {}, say("enter")));
}

async function draw() {
  const own = ++turn;
  settle();
  const state = current();
  const isSameView = state.view === drawn.view && state.matter === drawn.matter;
  alertWith("");
  main.setAttribute("aria-busy", true);
  main.inert = state.matter !== drawn.matter; // what is on the screen is another matter's
  showLawOf(matter().as_of || null);
  let view;
  try {
    health = await ask("health");
    if (own !== turn) return;
    view = await (isEmpty() ? libraryView : VIEWS[state.view][0])(state, health);
    watchJob();
  } catch (error) {
    if (own !== turn) return;
    if (error.status === 401) health = null;
    if (error.status !== 401 || token.get()) alertWith(error.message);
    if (error.status === 401) view = tokenView();
    else if (!isSameView) view = h("div.bar", {}, button("", say("back"), () => history.back()), button("", say("retry"), refresh));
  }
  if (own !== turn) return; // a later view has been asked for
  const { dataset: { key }, selectionStart } = document.activeElement;
  const isInTop = document.activeElement.closest("#top");
  drawTop();
  if (view) fill(main, health?.demo_query && h("p.demo", {}, say("is_demo")), view);
  main.inert = false;
  main.setAttribute("aria-busy", false);
  const again = isSameView && !isInTop && key && main.querySelector(`[data-key="${CSS.escape(key)}"]`);
  (again || main).focus({ preventScroll: true });
  if (again && typeof selectionStart === "number") again.setSelectionRange(selectionStart, selectionStart);
  scrollTo(0, state.scroll ?? 0);
  drawn = state;
}

history.scrollRestoration = "manual";
addEventListener("popstate", draw);
addEventListener("navigate", draw);
addEventListener("kept", drawTop);
addEventListener("changed", async () => {
  health = await ask("health");
  drawTop();
});
// Another tab has deleted this matter.
addEventListener("storage", ({ key, newValue }) => newValue === null && key?.endsWith(current().matter) && draw());
// A file that is dropped beside its box would otherwise replace the page.
for (const name of ["dragover", "drop"]) {
  addEventListener(name, (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
}
await speak();
draw();
