// Add files, and follow a change to the library until it ends.

import { ask, attempt } from "./api.js";
import { batched, button, confirmed, fill, h, notice, sentence } from "./dom.js";
import { caseCard } from "./hit.js";
import { repick } from "./matter.js";
import { current, go, redraw } from "./session.js";
import { say } from "./words.js";

const POLL_MS = 500;
const BATCH = 100;

// This browser's change, until its end has been shown. It outlives the tab, and so a server's stop is noticed.
const pending = () => JSON.parse(localStorage.getItem("job"));
const progressBox = h("div", { "aria-live": "polite" });
let isWatching = false;

export async function startJob(route, body, health) {
  const job = { size: [health.cases, health.articles] };
  localStorage.job = JSON.stringify({ ...job, ...(await ask(route, body)) });
  go({ view: "library", tab: "add" });
}

export async function watchJob() {
  if (isWatching || !pending()) return;
  isWatching = true;
  let job = { running: true };
  let hasRun = false;
  while (job?.running && pending()) {
    job = await ask(`ingest?ticket=${pending().ticket}`).catch((error) => (error.status ? null : { running: true, isOffline: true }));
    if (!job?.running) break;
    hasRun = true;
    const step = job.isOffline ? "offline" : !job.step || job.step.startsWith("Reading") ? "reading" : "learning";
    fill(progressBox, h("p", {}, say(step), job.done > 0 && ` ${job.done.toLocaleString()}`), h("progress", { "aria-label": say(step), ...(job.total && { max: job.total, value: job.done }) }));
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
  isWatching = false;
  for (const [before, after] of Object.entries(job?.moved ?? {})) repick(before, after);
  if (job && (hasRun || progressBox.isConnected)) redraw();
  else if (job && !job.counts && current().view !== "library") go({ view: "library", tab: "add" }); // it was lost
}

export async function erased(ids, question) {
  if (!(await confirmed(question, say("delete_for_good")))) return null;
  return (await ask("removal", { ids })).notes.map((note) => notice(note));
}

// Several texts of one court, number and form. `newest` is the id of the one that was just added.
export async function twinsCard(ids, newest) {
  const cases = await ask("briefs", { ids });
  const keep = (kept) => attempt(async () => {
    const others = cases.map(({ id }) => id).filter((id) => id !== kept.id);
    const notes = await erased(others, say("twin_question", others.length));
    if (!notes) return;
    for (const id of others) repick(id, kept.id);
    fill(card, notice(say("twin_kept", kept.title)), notes);
    dispatchEvent(new Event("changed"));
  });
  const label = ({ id }) => say(!newest ? "keep_this" : id === newest ? "keep_new" : "keep_old");
  const card = h("section.twins", {}, cases.length > 1 && [
    h("h2", {}, say("twins")),
    h("div.bar.heading", {}, h("p.spring", {}, say("twins_hint")),
      button("", say("side_by_side"), () => go({ view: "pair", ids: cases.slice(-2).map(({ id }) => id) })),
      button("", say("keep_all"), () => card.remove())),
    cases.map((found) => caseCard(found, null, button("", label(found), keep(found)))),
  ]);
  return card;
}

function remarkRow({ source, id, words }) {
  const remove = attempt(async () => {
    const notes = await erased([id], say("remove_question", source));
    if (!notes) return;
    fill(row, say("removed", source), notes);
    dispatchEvent(new Event("changed"));
  });
  const row = h("p.remark", {}, h("b", {}, source), " ", sentence(words), " ",
    id && [button(".link", say("open"), () => go({ view: "case", id })), " ", button(".link.danger", say("remove_case"), remove)]);
  return row;
}

async function result(job) {
  const counts = (of, ...names) => names.map((name) => (of[name] ?? 0).toLocaleString());
  const twins = new Set(job.twins.flat());
  const list = async (key, rows) => rows.length > 0 &&
    [h("h2", {}, say("with_count", say(key), rows.length.toLocaleString())), await batched(rows.length, BATCH, (start, end) => rows.slice(start, end).map(remarkRow))];
  if (job.error) return notice(say("failed", job.error));
  return [
    h("div.card.done", { role: "status" },
      Object.keys(job.counts).length > 0 && h("p", {}, say("ingested", ...counts(job.counts, "added", "replaced", "unchanged", "refused"))),
      Object.keys(job.acts).length > 0 && h("p", {}, say("ingested_acts", ...counts(job.acts, "added", "replaced", "unchanged"))),
      !Object.keys({ ...job.counts, ...job.acts }).length && h("p", {}, say("nothing_read")),
      button(".link", `${say("search")} →`, () => go({ view: "search" })),
    ),
    await batched(job.twins.length, 5, (start, end) => Promise.all(job.twins.slice(start, end).map((ids) => twinsCard(ids, ids.at(-1))))),
    await list("refused_files", job.refused),
    await list("noted_files", job.noted.filter(({ id }) => !twins.has(id))),
  ];
}

// A result belongs to the place in the history where it was first shown, so a later visit starts clean.
async function status({ ticket: shown }, health) {
  const { ticket, size } = pending() ?? { ticket: shown };
  const job = ticket && (await ask(`ingest?ticket=${ticket}`));
  if (!job) return null;
  if (job.running) return fill(progressBox, h("p", {}, say("reading")), h("progress", { "aria-label": say("reading") }));
  if (job.counts && size && `${await ask("health").then((now) => [now.cases, now.articles])}` !== `${[health.cases, health.articles]}`) return redraw();
  localStorage.removeItem("job");
  history.replaceState({ ...current(), ticket }, "");
  for (const [before, after] of Object.entries(job.moved ?? {})) repick(before, after);
  if (job.counts) return result(job);
  return size && notice(say(`${size}` === `${[health.cases, health.articles]}` ? "upload_lost" : "upload_unknown"));
}

export async function uploadPanel(state, health) {
  const shown = h("div", {}, await status(state, health));
  const isEmpty = !health.cases && !health.articles;
  const onsubmit = attempt(async ({ target }) => {
    const body = new FormData();
    for (const [name, file] of new FormData(target)) if (file.name) body.append(name, file, file.name.split("/").at(-1));
    fill(shown, h("p", {}, say("uploading")), h("progress", { "aria-label": say("uploading") }));
    submit.disabled = true;
    try {
      await startJob("ingest", body, health);
    } catch (error) {
      fill(shown, !error.status && notice(say("upload_lost")));
      submit.disabled = false;
      throw error;
    }
  });
  const chooser = (name, label, more) => {
    const count = h("span.quiet");
    const onchange = ({ target: { files } }) => fill(count, files.length === 1 ? files[0].name : files.length > 0 && say("files_chosen", files.length.toLocaleString()));
    return h("label.chooser", {}, h("input.unseen", { type: "file", name, multiple: true, onchange, ...more }), h("span.button", {}, say(label)), count);
  };
  const files = (name) => h("fieldset", {}, h("legend", {}, say(`files_${name}`)), chooser(name, "choose_files"), chooser(name, "choose_folder", { webkitdirectory: true }));
  const submit = h("button.primary", { disabled: Boolean(pending()) }, say("library"));
  return h("div.middle", {},
    shown,
    h("form.card", { onsubmit },
      isEmpty && h("h1", {}, say("welcome")),
      h("p", {}, say("where_from")),
      h("div.pair.stacks", {}, files("judgments"), files("statutes")),
      h("div.bar", {}, submit, isEmpty && button("", say("try_demo"), attempt(() => ask("demo", {}).then(() => go({ view: "search" }))))),
    ),
  );
}
