// Small helpers. Only what Python has escaped goes into `innerHTML`; everything else is set as text.

export const $ = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function shape(tag, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

// A message, whose `code` is set as code.
export const worded = (text) =>
  text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? element("code", {}, part) : part));

export const sentence = (text) => text.replace(/^[a-z]/, (first) => first.toUpperCase()).replace(/(?<![.?])$/, ".");

export const pause = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));

let fading;
export function toast(text) {
  $("toast").replaceChildren(...worded(sentence(text)));
  clearTimeout(fading);
  fading = setTimeout(() => $("toast").replaceChildren(), 3000 + 50 * text.length);
}

// A message that stays until it is closed, or until `banner()`.
export function banner(text, action) {
  $("banner").hidden = !text;
  $("banner-text").replaceChildren(...(text ? worded(sentence(text)) : []));
  $("banner-action").hidden = !action;
  if (action) Object.assign($("banner-action"), { textContent: action.label, onclick: action.run });
}
