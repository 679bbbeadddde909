// A matter owns its facts, issues, date, forum, searches, picks and notes. Only this browser has it.

import { alertWith } from "./dom.js";
import { amend, current } from "./session.js";
import { say } from "./words.js";

const PREFIX = "matter ";
const MOST_UNTOUCHED = 10; // matters that hold nothing but searches
const SAME_SHARE = 0.5; // of their pairs of words, which two tellings of one matter share

const blank = (id) => ({
  id, name: "", facts: "", issues: "", as_of: "", forum: "", higher_court: "", conclusion: "", full_texts: false, statistics: true,
  edited: {}, // the fields that the lawyer has typed in, which no search then changes
  texts: {}, searches: {}, picks: [], draft: null, last: null, question: "", brief: "", used: Date.now(),
});
export const newId = () => crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);
const stored = (id) => JSON.parse(localStorage.getItem(PREFIX + id));

// Read afresh each time, since another tab may have the same matter.
export const matter = (id = current().matter) => stored(id) ?? blank(id);
export const matters = () =>
  Object.keys(localStorage).filter((key) => key.startsWith(PREFIX)).map((key) => stored(key.slice(PREFIX.length))).sort((a, b) => b.used - a.used);

export function update(change, id = current().matter) {
  const own = matter(id);
  const result = change(own);
  own.used = Date.now();
  try {
    localStorage.setItem(PREFIX + id, JSON.stringify(own));
  } catch {
    alertWith(say("storage_full"));
    throw new Error(say("storage_full"));
  }
  dispatchEvent(new Event("kept"));
  return result;
}

export const erase = (id) => localStorage.removeItem(PREFIX + id);
export const isTaken = (own) => Boolean(own.name || own.picks.length);
const isTouched = (own) => isTaken(own) || Object.keys(own.edited).length > 0;
export const titleOf = (own) =>
  own.name || (own.facts ? say("pair", say("unnamed_matter"), `${[...own.facts].slice(0, 14).join("")}…`) : say("unnamed_matter"));

export function newMatter() {
  for (const { id } of matters().filter((own) => !isTouched(own)).slice(MOST_UNTOUCHED)) erase(id);
  return newId();
}

// A new tab goes on with the matter that was used last.
export function settle() {
  if (!current().matter) amend({ matter: matters()[0]?.id ?? newId() });
  if (current().search && !matter().searches[current().search]) amend({ search: null });
}

export function isSameMatter(first, second) {
  const [a, b] = [first, second].map((text) => {
    const words = text.toLowerCase().match(/\p{sc=Han}|[a-z]+|[0-9]+/gu) ?? [];
    return new Set(words.slice(1).map((word, place) => `${words[place]} ${word}`));
  });
  const shared = [...a].filter((pair) => b.has(pair)).length;
  const isPart = Math.min(a.size, b.size) > 5 && shared >= 0.9 * Math.min(a.size, b.size);
  return first === second || isPart || shared > SAME_SHARE * Math.max(a.size, b.size);
}

// A search has `text` or `like`, `issue`, `assume`, `exclude` and `filters`; `kind` says what its text is.
export function searchOf(id, own = matter()) {
  const { text, hasRun, ...search } = own.searches[id] ?? {};
  return { ...search, ...(text && { text: own.texts[text] }) };
}

export const isQuery = ({ text, like, issue }) => Boolean(text || like || issue);

export function bodyOf({ text, like, issue, assume, exclude, filters }, own = matter()) {
  return { text, like, issue, assume, exclude, filters, as_of: own.as_of || null };
}

const isGiven = (value) => Boolean(value) && (typeof value !== "object" || Object.keys(value).length > 0);
const tidy = (object) => Object.fromEntries(Object.entries(object).filter(([, value]) => isGiven(value)).sort());

// Gives the search's id. Long facts are kept once, however often they are searched.
export const keep = (search, matterId) => update((own) => {
  const idIn = (table, isIt) => Object.keys(table).find((id) => isIt(table[id])) ?? `n${newId()}`;
  const text = search.text && idIn(own.texts, (other) => other === search.text);
  if (text) own.texts[text] = search.text;
  const record = tidy({ ...search, text, filters: tidy(search.filters ?? {}) });
  const id = idIn(own.searches, ({ hasRun, ...other }) => JSON.stringify(other) === JSON.stringify(record));
  own.searches[id] ??= record;
  return id;
}, matterId);

// Whether a search has facts, and they are neither those that the matter was searched by nor those written in it.
export function isForeign({ kind, text }, own) {
  const known = [own.texts[own.searched], own.facts.trim()].filter(Boolean);
  return kind === "facts" && known.length > 0 && !known.some((facts) => isSameMatter(text, facts));
}

// After a search has answered. Its facts and issue become the matter's, unless the lawyer wrote those.
export const record = (id, matterId) => update((own) => {
  const search = searchOf(id, own);
  const isNew = !own.searches[id].hasRun;
  own.searches[id].hasRun = true;
  own.last = id;
  if (!isNew || isForeign(search, own)) return;
  if (search.kind === "facts") own.searched = own.searches[id].text;
  if (search.kind === "facts" && !own.edited.facts) own.facts = search.text;
  const issue = search.issue ?? (search.kind === "question" && search.text);
  if (issue && !own.edited.issues) own.issues = [...new Set([...own.issues.split("\n"), issue])].filter(Boolean).join("\n");
}, matterId);

export const forget = (ids, matterId) => update((own) => {
  for (const id of ids) delete own.searches[id];
  const used = new Set([own.searched, ...Object.values(own.searches).map(({ text }) => text)]);
  for (const text of Object.keys(own.texts)) if (!used.has(text)) delete own.texts[text];
  if (ids.includes(own.last)) own.last = null;
}, matterId);

export const pick = (found, search, isPicked) => update((own) => {
  const { id, title, court, case_number, date } = found;
  own.picks = own.picks.filter((other) => other.id !== id);
  if (isPicked) own.picks.push({ id, title, court, case_number, date, search });
});

// A case has been corrected, and now has another id.
export function repick(before, after) {
  for (const { id, picks } of matters()) {
    if (!picks.some((one) => one.id === before) || picks.some((one) => one.id === after)) continue;
    update((own) => (own.picks.find((one) => one.id === before).id = after), id);
  }
}
