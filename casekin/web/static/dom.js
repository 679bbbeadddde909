// Build elements. Text only ever becomes a text node, so nothing is read as markup.

import { say } from "./words.js";

export function h(name, properties = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  for (const [key, value] of Object.entries(properties)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (key.includes("-") || key === "list") element.setAttribute(key, value);
    else element[key] = value;
  }
  return children.length ? fill(element, children) : element;
}

export function svg(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

// `data-key` names a control that keeps the focus when its view is drawn again.
export const button = (name, label, onclick, more = {}) =>
  h(`button${name}`, { type: "button", onclick, ...(typeof label === "string" && { "data-key": label }), ...more }, label);

export const field = (label, tag, name, more = {}) => h("label", {}, label, h(tag, { name, "data-key": name, ...more }));
export const panel = (title, ...content) => h("section.card", {}, h("h2", {}, title), content);
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const notice = (text, ...actions) => h("p.notice", { role: "status" }, sentence(text), actions);
export const segments = (title, values, chosen, labelOf, choose) =>
  h("div.segments", { role: "group", "aria-label": title },
    values.map((value) => button("", labelOf(value), () => choose(value), { "aria-pressed": value === chosen })));
export const isNarrow = () => matchMedia("(max-width: 820px)").matches;

// One that the reader has opened or closed stays so.
const unfolded = new Map();
export function folding(name, key, isOpen, summary, ...content) {
  const onclick = () => unfolded.set(key, !element.open);
  const element = h(`details${name}`, { open: unfolded.get(key) ?? isOpen }, h("summary", { onclick, "data-key": `fold ${key}` }, summary), content);
  return element;
}

export function highlighted(text, words) {
  if (!words.length) return [text];
  const escaped = words.map((word) => word.replace(/[.*+?^${}()|[\]\\]/g, "\\$&"));
  const pattern = new RegExp(`(${escaped.sort((a, b) => b.length - a.length).join("|")})`);
  return text.split(pattern).map((part, place) => (place % 2 ? h("mark", {}, part) : part));
}

export function alertWith(message) {
  const alert = document.getElementById("alert");
  alert.textContent = sentence(message);
  alert.hidden = !message;
}

// Asks before something is done that cannot be undone.
export function confirmed(question, action) {
  return new Promise((resolve) => {
    const wasBusy = document.body.classList.contains("busy");
    document.body.classList.remove("busy");
    const onclose = () => {
      dialog.remove();
      document.body.classList.toggle("busy", wasBusy);
      resolve(dialog.returnValue === "yes");
    };
    const dialog = h("dialog", { "aria-label": action, onclose }, h("p", {}, question),
      h("div.bar.end", {}, button("", say("cancel"), () => dialog.close()), button(".danger", action, () => dialog.close("yes"))));
    document.body.append(dialog);
    dialog.showModal();
  });
}

// The items, a batch at a time, with a button for the next. `batch` gives the rows from one place to another.
export async function batched(total, size, batch) {
  const list = h("div");
  let shown = 0;
  const next = async () => {
    const start = shown;
    shown = Math.min(shown + size, total);
    try {
      if (shown > start) list.append(...(await batch(start, shown)));
    } catch (error) {
      shown = start;
      alertWith(error.message);
    }
    more.hidden = shown >= total;
    more.textContent = say("show_rest", (total - shown).toLocaleString());
  };
  const more = button(".wide", "", next);
  await next();
  return [list, more];
}
