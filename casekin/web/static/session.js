// What a tab remembers. A view lives in the history's state, so that no address holds the facts.

export const kept = {
  get: (key, otherwise) => JSON.parse(sessionStorage.getItem(key)) ?? otherwise,
  set(key, value) {
    sessionStorage.setItem(key, JSON.stringify(value));
    dispatchEvent(new Event("kept"));
  },
};

// `casekin serve` gives the token in the address, where it is not left for others to read.
function takeToken() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!token) return;
  kept.set("token", token);
  history.replaceState(history.state, "", location.pathname);
}
takeToken();
addEventListener("popstate", takeToken); // the address was pasted into a tab that has the page

export const current = () => history.state ?? { view: "search" };
export const refresh = () => dispatchEvent(new Event("navigate"));
export const amend = (changes) => history.replaceState({ ...current(), ...changes }, "");

export function go(state) {
  amend({ scroll: scrollY });
  history.pushState(state, "");
  refresh();
}

// The ticked cases, each with the search that found it.
export const picks = () => kept.get("picks", []);

export function pick(found, search, isPicked) {
  const others = picks().filter(({ id }) => id !== found.id);
  const { id, title, court, case_number, date } = found;
  kept.set("picks", isPicked ? [...others, { id, title, court, case_number, date, search }] : others);
}

// For the next matter.
export function forget() {
  kept.set("report", { author: kept.get("report", {}).author });
  kept.set("search", null);
  kept.set("picks", []);
}
