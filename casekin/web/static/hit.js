// One case in a list.

import { button, h, highlighted } from "./dom.js";
import { go, pick, picks } from "./session.js";
import { say } from "./words.js";

export const caseLink = (found, search) => button(".link.title", found.title, () => go({ view: "case", id: found.id, search }));
export const wordsOf = (hit) => hit?.reasons.find(({ kind }) => kind === "words")?.about ?? [];
export const particulars = ({ court, case_number, date }) =>
  h("p.quiet", {}, [court, case_number, date].filter(Boolean).join("　"));

const finalityTag = (finality) =>
  h(finality === "unverified" ? "span.tag.faint" : "span.tag.warning", {}, say(`finality_${finality.replace(" ", "_")}`));

export function tags(found) {
  const names = [...found.charges, found.cause, found.procedure && say(found.procedure)];
  return h("p.tags", {},
    found.match === "weak" && h("span.tag.warning", {}, say("weak_hint")),
    found.authority && h("span.tag.authority", {}, say(found.authority)),
    found.is_ocr && h("span.tag.warning", {}, say("ocr")),
    names.filter(Boolean).map((name) => h("span.tag", {}, name)),
    finalityTag(found.finality),
  );
}

export function verdict({ verdict: lines }, most = Infinity) {
  const list = (some) => h("ul.verdict", {}, some.map((line) => h("li", {}, line)));
  const rest = lines.slice(most);
  return [list(lines.slice(0, most)), rest.length > 0 && h("details", {}, h("summary", {}, say("other_defendants", rest.length)), list(rest))];
}

export function tick(found, search) {
  const checked = picks().some(({ id }) => id === found.id);
  const onchange = ({ target }) => pick(found, search, target.checked);
  return h("label.tick", {}, h("input", { type: "checkbox", checked, onchange }), say("pick"));
}

export const instances = (found, search) =>
  found.instances.map((other) =>
    h("p.instance", {}, say("pair", say("instances"), ""), caseLink(other, search), " ", finalityTag(other.finality)));

export const overruled = (found, search) =>
  found.overruled.map(({ by, kind, passage }) => [
    h("p.instance", {}, h("span.tag.warning", {}, say(kind)), " ", caseLink(by, search), " ", by.date),
    h("blockquote", {}, passage),
  ]);

export const reasons = (hit) =>
  h("ul.reasons", {}, hit.reasons.filter(({ kind }) => kind !== "signals").map(({ kind, text }) => h(kind === "changed" ? "li.changed" : "li", {}, text)));

export function hitCard(hit, search) {
  const { text, voice } = hit.passage;
  return h("article.card.hit", {},
    h("div.bar", {}, h("h3", {}, `${hit.rank}. `, caseLink(hit, search)), tick(hit, search)),
    particulars(hit),
    tags(hit),
    verdict(hit, 3),
    overruled(hit, search),
    h("blockquote", {}, voice === "claims" && h("span.tag.faint", {}, say("claims")), highlighted(text, wordsOf(hit))),
    reasons(hit),
    instances(hit, search),
  );
}
