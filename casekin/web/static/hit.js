// One case in a list.

import { button, folding, h, highlighted } from "./dom.js";
import { matter, pick } from "./matter.js";
import { go } from "./session.js";
import { say } from "./words.js";

const SHOWN_DEFENDANTS = 3;

// `search` is the id of the matter's search that led here.
export const caseLink = (found, search) => button(".link.title", found.title, () => go({ view: "case", id: found.id, search }));
export const wordsOf = (hit) => hit?.reasons.find(({ kind }) => kind === "words")?.about ?? [];
export const particulars = ({ court, guiding_number, case_number, date }) =>
  h("p.quiet.particulars", {}, [guiding_number, court, case_number, date].filter(Boolean).map((part) => h("span", {}, part, " ")));

const finalityTag = (finality) =>
  h(finality === "unverified" ? "span.tag.faint" : "span.tag.warning", {}, say(`finality_${finality.replace(" ", "_")}`));

export function tags(found) {
  const names = [...found.charges, found.cause, found.procedure && say(found.procedure)];
  return h("p.tags", {},
    found.match === "weak" && h("span.tag.warning", {}, say("weak_hint")),
    found.authority && h("span.tag.authority", {}, say(found.authority)),
    found.is_overruled && h("span.tag.warning", {}, say("overruled")),
    found.is_ocr && h("span.tag.warning", {}, say("ocr")),
    names.filter(Boolean).map((name) => h("span.tag", {}, name)),
    found.finality && finalityTag(found.finality),
  );
}

export function verdict({ verdict: lines }, most = Infinity) {
  const list = (some) => h("ul.verdict", {}, some.map((line) => h("li", {}, line)));
  const rest = lines.slice(most);
  return [
    lines.length > 0 && list(lines.slice(0, most)),
    rest.length > 0 && h("details.more", {}, h("summary", {}, say("other_defendants", rest.length)), list(rest)),
  ];
}

export function tick(found, search, then) {
  const checked = matter().picks.some(({ id }) => id === found.id);
  const onchange = ({ target }) => {
    pick(found, search, target.checked);
    then?.();
  };
  return h("label.tick", {}, h("input", { type: "checkbox", checked, onchange, "data-key": `pick ${found.id}` }), say("pick"));
}

export const instances = (found, search) =>
  found.instances.map((other) =>
    h("p.instance", {}, say("pair", say("instances"), ""), caseLink(other, search), " ", finalityTag(other.finality)));

export const overruled = (found, search) =>
  found.overruled.map(({ by, kind, passage }) => [
    h("p.instance", {}, h("span.tag.warning", {}, say(kind)), " ", caseLink(by, search), " ", by.date),
    h("blockquote", {}, passage),
  ]);

const reasonList = (some) => h("ul.reasons", {}, some.map(({ kind, text }) => h(kind === "changed" ? "li.changed" : "li", {}, text)));
export const reasons = (hit) => reasonList(hit.reasons.filter(({ kind }) => kind !== "signals"));

export const caseCard = (found, search, control = tick(found, search), ...more) =>
  h("article.card.hit", {},
    h("div.bar.head", {}, h("h3", {}, found.rank && h("span.rank", {}, `${found.rank}`), caseLink(found, search)), control),
    particulars(found),
    tags(found),
    verdict(found, SHOWN_DEFENDANTS),
    more,
  );

export function hitCard(hit, search) {
  const { text, voice } = hit.passage;
  const held = hit.holding?.sentences.map((own) => own.text) ?? [];
  const [changes, rest] = [true, false].map((is) => hit.reasons.filter(({ kind }) => kind !== "signals" && (kind === "changed") === is));
  return caseCard(hit, search, undefined,
    overruled(hit, search),
    held.length > 0 && h(`blockquote.held.${hit.holding.stance}`, {}, h("b", {}, say("court_says")), held.join(" … ")),
    !held.some((own) => text.includes(own) || own.includes(text)) &&
      h("blockquote", {}, voice === "claims" && h("span.tag.faint", {}, say("claims")), highlighted(text, wordsOf(hit))),
    changes.length > 0 && reasonList(changes),
    rest.length > 0 && folding(".more.why", `why ${hit.id}`, false, h("span", {}, say("pair", say("why"), rest[0].text)), reasonList(rest)),
    instances(hit, search),
  );
}
