// Check the provisions, cases and quotations that a draft cites.

import { ask, attempt } from "./api.js";
import { button, fill, h, notice, sentence } from "./dom.js";
import { provisionLink } from "./law.js";
import { matter, update } from "./matter.js";
import { amend, current, go } from "./session.js";
import { say } from "./words.js";

const VERDICTS = { wrong: "span.tag.warning", unverified: "span.tag.faint", ok: "span.tag.good" };
const MARKS = { kept: "span", removed: "del", added: "ins" };
const AROUND = 30; // characters of the draft on each side of a citation

function findings({ text, summary, citations }) {
  const characters = [...text]; // the server counts code points
  const slice = (start, end) => characters.slice(Math.max(start, 0), end).join("");
  const row = ({ verdict, message, notes, start, end, provision, case_id, quotation, status }) => h("article.card.citation", {},
    h("div.bar.head", {}, h(VERDICTS[verdict], {}, say(`verdict_${verdict}`)), h("strong", {}, message),
      case_id && button(".link", say("open"), () => go({ view: "case", id: case_id }))),
    h("blockquote", {}, slice(start - AROUND, start), h("mark", {}, slice(start, end)), slice(end, end + AROUND)),
    notes.length > 0 && h("ul.reasons", {}, notes.map((note) => h("li", {}, sentence(note)))),
    quotation?.difference.length > 0 && h("div.difference", {}, h("p.quiet", {}, say("quotation_key")),
      h("div.text", {}, quotation.difference.map((part) => h(MARKS[part.kind], {}, part.text)))),
    provision && status !== "no such article" && h("p.instance", {}, provisionLink(provision)),
  );
  const order = Object.keys(VERDICTS);
  return [notice(summary), citations.toSorted((a, b) => order.indexOf(a.verdict) - order.indexOf(b.verdict)).map(row)];
}

export async function checkPanel({ isChecked }) {
  const own = matter();
  const results = h("div");
  const check = async () => {
    fill(results, findings(await ask("check", { text: draft.value, as_of: matter(own.id).as_of || null })));
    if (current().matter === own.id) amend({ isChecked: true });
  };
  const oninput = () => {
    fill(results); // they were of another text
    update((now) => Object.assign(now, { brief: draft.value, edited: { ...now.edited, brief: true } }), own.id);
  };
  const draft = h("textarea", { "aria-label": say("draft"), placeholder: say("draft_hint"), rows: 8, value: own.brief, required: true, oninput });
  const read = attempt(async () => {
    if (!chooser.files.length) return;
    const body = new FormData();
    body.append("file", chooser.files[0]);
    draft.value = (await ask("text", body)).text;
    oninput();
  });
  const chooser = h("input", { type: "file", hidden: true, onchange: read });
  if (isChecked && own.brief.trim()) await attempt(check)();
  return [
    h("form.card", { onsubmit: attempt(check), autocomplete: "off" }, draft,
      h("div.bar.actions", {},
        h("span.quiet.spring", {}, say("pair", say("as_of"), own.as_of || say("today"))),
        button("", say("choose_file"), () => chooser.click()), chooser,
        h("button.primary", {}, say("check")))),
    results,
  ];
}
