// The tab's token and view. The history holds only references into a matter, and never its words.

export const token = {
  get: () => sessionStorage.getItem("token"),
  set: (given) => sessionStorage.setItem("token", given),
};

// `casekin serve` gives the token in the address, where it is not left for others to read.
function takeToken() {
  const given = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!given) return;
  token.set(given);
  history.replaceState(history.state, "", location.pathname);
}
takeToken();
addEventListener("popstate", takeToken); // the address was pasted into a tab that has the page

export const current = () => history.state ?? { view: "search" };
export const refresh = () => dispatchEvent(new Event("navigate"));
export const amend = (changes) => history.replaceState({ ...current(), ...changes }, "");

export function go(state) {
  amend({ scroll: scrollY });
  history.pushState({ matter: current().matter, ...state }, "");
  refresh();
}

// To the same view with some changes, and at the same place on the screen.
export const stay = (changes) => go({ ...current(), scroll: scrollY, ...changes });

export function redraw() {
  amend({ scroll: scrollY });
  refresh();
}
