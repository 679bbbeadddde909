// The page's language. The words themselves are the server's, which the report shares.

export let language = localStorage.language ?? (navigator.language.startsWith("zh") ? "zh" : "en");
let words = new Map();

export async function speak(chosen = language) {
  words = new Map(Object.entries(await (await fetch(`words/${chosen}`)).json()));
  language = localStorage.language = document.documentElement.lang = chosen;
  document.title = `casekin · ${say("app")}`;
}

export const say = (key, ...values) =>
  words.get(key)?.replace(/\{(\d)\}/g, (_, place) => values[place]) ?? key;

export const nameOf = ({ act, article, version }) => `${act}${version ? `@${version}` : ""}:${article}`;

// `known` are provisions from the server, which carry their acts' dates of repeal.
export function lawLabel(name, known = []) {
  const [, act, version, article] = name.match(/^(.+?)(?:@(\d+))?:([^:]+)$/) ?? [];
  if (!act) return name;
  const [, number, inserted] = article.match(/^(\d+)(?:-([1-9]))?$/) ?? [];
  const day = known.find((provision) => provision.act === act && (provision.version ?? undefined) === version)?.repealed;
  const mark = day ? say("repealed", day) : "";
  if (language !== "zh" || !number || !/[一-鿿]/.test(act)) return name + mark;
  const suffix = inserted ? `之${"一二三四五六七八九"[inserted - 1]}` : "";
  return `《${act}》${version ? `（${version}年）` : ""}第${number}条${suffix}${mark}`;
}

export const provisionLabel = (provision) => lawLabel(nameOf(provision), [provision]);

export function sentenceLabel({ kind, months, is_suspended }) {
  const years = Math.floor(months / 12);
  const term = (years ? say("years", years) : "") + (months % 12 ? say("months", months % 12) : "");
  return say(kind) + term + (is_suspended ? say(kind === "death" ? "reprieved" : "on_probation") : "");
}
