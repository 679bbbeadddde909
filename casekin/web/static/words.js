// The page's language. The words themselves are the server's, which the report shares.

export let language = localStorage.language ?? (navigator.language.startsWith("zh") ? "zh" : "en");
let words = new Map();
export const labels = new Map(); // of provisions

export async function speak(chosen = language) {
  words = new Map(Object.entries(await (await fetch(`words/${chosen}`)).json()));
  labels.clear();
  language = localStorage.language = document.documentElement.lang = chosen;
  document.title = `casekin · ${say("app")}`;
}

export const say = (key, ...values) =>
  words.get(key)?.replace(/\{(\d)\}/g, (_, place) => values[place]) ?? key;

export const nameOf = ({ act, article, version }) => `${act}${version ? `@${version}` : ""}:${article}`;

export const lawLabel = (name) => labels.get(name) ?? name;
export const provisionLabel = (provision) => lawLabel(nameOf(provision));
