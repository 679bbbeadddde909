// Add files, or start with the demo.

import { ask, attempt } from "./api.js";
import { button, fill, h } from "./dom.js";
import { go } from "./session.js";
import { say } from "./words.js";

const POLL_MS = 500;

export async function libraryView(_, health) {
  const status = h("div", { "aria-live": "polite" });
  const isEmpty = !health.cases && !health.articles;
  const toSearch = () => go({ view: "search" });
  const show = (job) => {
    submit.disabled = job.running;
    if (job.running) {
      const isReading = !job.step || job.step.startsWith("Reading");
      const count = job.done ? ` ${job.done.toLocaleString()}` : "";
      fill(status, h("p", {}, say(isReading ? "reading" : "learning"), count),
        h("progress", job.total ? { max: job.total, value: job.done } : {}));
      setTimeout(() => status.isConnected && attempt(async () => show(await ask("ingest")))(), POLL_MS);
    } else if (job.counts) {
      const counts = ["added", "replaced", "unchanged", "refused"].map((name) => job.counts[name] ?? 0);
      fill(status,
        job.error ? h("p.notice", {}, say("failed", job.error)) : h("p", {}, say("ingested", ...counts)),
        h("ul", {}, job.refused.map(({ source, error }) => h("li", {}, say("pair", source, error)))),
        button(".link", `${say("search")} →`, toSearch),
      );
    }
  };
  const onsubmit = attempt(async ({ target }) => {
    const body = new FormData();
    for (const [name, file] of new FormData(target)) if (file.name) body.append(name, file);
    fill(status, h("p", {}, say("uploading")), h("progress"));
    try {
      show(await ask("ingest", body));
    } catch (error) {
      fill(status);
      throw error;
    }
    target.reset();
  });
  const files = (label, name) => h("label", {}, say(label), h("input", { type: "file", name, multiple: true }));
  const submit = h("button.primary", {}, say("library"));
  show(await ask("ingest"));
  return h("form.card.narrow", { onsubmit },
    h("h1", {}, say(isEmpty ? "welcome" : "library")),
    h("p", {}, say("where_from")),
    files("judgment_files", "judgments"),
    files("statute_files", "statutes"),
    h("div.bar", {}, submit, isEmpty && button("", say("try_demo"), attempt(() => ask("demo", {}).then(toSearch)))),
    status,
  );
}
