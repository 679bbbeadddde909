// Correct a stored judgment's text or particulars.

import { ask, attempt, fetchCase } from "./api.js";
import { button, field, h } from "./dom.js";
import { startJob } from "./upload.js";
import { say } from "./words.js";

const PARTICULARS = ["title", "court", "case_number", "date", "cause"];

export async function correctionView({ id }, health) {
  const [found, { text }] = await Promise.all([fetchCase(id), ask("original", { id })]);
  // What the text states is corrected there, and is read from it again.
  const isRead = (name) => name !== "title" && found.mentions.some((mention) => mention.field === name);
  const onsubmit = attempt(({ target }) => {
    const { text: corrected, ...typed } = Object.fromEntries(new FormData(target));
    const stated = Object.fromEntries(Object.entries(typed).filter(([name, value]) => value !== found[name] || !isRead(name)));
    return startJob("correction", { id, text: corrected, stated }, health);
  });
  return h("form.card.middle", { onsubmit, autocomplete: "off" },
    h("h1", {}, say("correct")),
    h("p.quiet", {}, say("correct_hint")),
    h("div.pair.stacks", {}, PARTICULARS.map((name) => field(say(name), "input", name, { value: found[name] ?? "", type: name === "date" ? "date" : "text", disabled: name !== "cause" && isRead(name) }))),
    field(say("full_text"), "textarea", "text", { value: text, rows: 18, required: true }),
    h("div.bar.end", {}, button("", say("cancel"), () => history.back()), h("button.primary", {}, say("save"))),
  );
}
