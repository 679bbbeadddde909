// Talk to the server.

import { alertWith, h } from "./dom.js";
import { token } from "./session.js";
import { labels, language, nameOf, say } from "./words.js";

// The server words these for programmers.
const REFUSALS = { 403: "refused_address", 413: "refused_size", 422: "refused_input", 500: "refused_crash" };

async function send(route, body) {
  const headers = { "page-language": language, ...(token.get() && { authorization: `Bearer ${token.get()}` }) };
  if (body && !(body instanceof FormData)) {
    headers["content-type"] = "application/json";
    body = JSON.stringify(body);
  }
  const reply = await fetch(`api/${route}`, { method: body ? "POST" : "GET", headers, body }).catch(() => {
    throw new Error(say("offline"));
  });
  if (reply.ok) return reply;
  const cause = reply.status in REFUSALS ? say(REFUSALS[reply.status]) : (await reply.json()).error;
  throw Object.assign(new Error(cause), { status: reply.status });
}

// The day whose law the page shows. It is the matter's, or else today.
let asOf = null;
export function showLawOf(day) {
  if (day !== asOf) labels.clear();
  asOf = day;
}
const dated = (route) => ask(asOf ? `${route}?as_of=${asOf}` : route);

// The server says how each provision that a request or its answer names is written.
export async function ask(route, body) {
  const named = new Set([body?.assume, body?.exclude].flat().filter((name) => name?.includes(":")));
  const answer = JSON.parse(await (await send(route, body)).text(), (key, value) => {
    if (value?.act && value.article) named.add(nameOf(value));
    if (key === "about") for (const node of value) if (node.startsWith("provision/")) named.add(node.replace("provision/", ""));
    return value;
  });
  const provisions = [...named].filter((name) => !labels.has(name));
  if (provisions.length) {
    for (const label of Object.entries(await (await send("labels", { provisions, as_of: asOf })).json())) labels.set(...label);
  }
  return answer;
}

export const fetchCase = (id) => dated(`cases/${encodeURIComponent(id)}`);
export const fetchArticle = (name) => dated(`articles/${encodeURIComponent(name)}`);

const DOUBLE_CLICK_MS = 700;
const downloading = new Set();

export async function download(route, body, name) {
  if (downloading.has(name)) return;
  downloading.add(name);
  try {
    const href = URL.createObjectURL(await (await send(route, body)).blob());
    h("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    setTimeout(() => downloading.delete(name), DOUBLE_CLICK_MS);
  } catch (error) {
    downloading.delete(name);
    throw error;
  }
}

// An event's handler, which says so while it works and if it fails.
export const attempt = (work) => async (event) => {
  event?.preventDefault();
  alertWith("");
  document.body.classList.add("busy");
  try {
    await work(event);
  } catch (error) {
    alertWith(error.message);
  } finally {
    document.body.classList.remove("busy");
  }
};
