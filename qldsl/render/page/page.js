"use strict";
// Swaps in the frame that the slider names, and shows the Q of the state under the pointer.

const { states, frames, letter } = JSON.parse(document.getElementById("data").textContent);
const [picture, tip, slider, play, moment] = ["picture", "tip", "slider", "play", "moment"].map((id) =>
  document.getElementById(id),
);
const drawings = [...document.querySelectorAll("template")].map((template) => template.content.firstElementChild);
drawings.push(picture.firstElementChild);
const MOST_TAB_STOPS = 100;
const ZOOM = 1.25;
const MOST_ROWS = 20;
const FRAME_MILLISECONDS = 350;
let current = frames.length - 1;
let pointed = null;
let timer = null;

for (const drawing of drawings) {
  // A <title> would raise the browser's own tooltip over ours.
  const title = drawing.querySelector("title");
  drawing.setAttribute("aria-label", title.textContent);
  title.remove();
  drawing.style.width = `${ZOOM * drawing.getAttribute("width")}px`;
  const targets = drawing.querySelectorAll("[data-state]");
  if (targets.length <= MOST_TAB_STOPS) targets.forEach((target) => target.setAttribute("tabindex", "0"));
}

function addRow(table, tag, texts) {
  const row = table.insertRow();
  texts.forEach((text, index) => (row.appendChild(document.createElement(index ? tag : "th")).textContent = text));
}

function fillTip() {
  const { name, first, actions, exact } = states[pointed];
  const table = document.createElement("table");
  addRow(table, "th", actions.length ? [name, letter, ...(exact ? [`exact ${letter}`] : [])] : [name, "ends the episode"]);
  actions.slice(0, MOST_ROWS).forEach((action, index) => {
    addRow(table, "td", [action, frames[current].q[first + index], ...(exact ? [exact[index]] : [])]);
  });
  if (actions.length > MOST_ROWS) addRow(table, "td", [`${actions.length - MOST_ROWS} more`]);
  tip.replaceChildren(table);
}

function point(target) {
  pointed = target?.dataset.state ?? null;
  tip.hidden = pointed === null;
  if (tip.hidden) return;
  fillTip();
  const box = target.getBoundingClientRect();
  const fits = box.right + tip.offsetWidth + 24 < innerWidth;
  tip.style.left = `${Math.max(fits ? box.right + 6 : box.left - tip.offsetWidth - 6, 0)}px`;
  tip.style.top = `${Math.max(Math.min(box.top, innerHeight - tip.offsetHeight - 6), 0)}px`;
}

function show(frame) {
  slider.value = current = frame;
  picture.replaceChildren(drawings[frame]);
  moment.textContent = frames[frame].caption;
  slider.setAttribute("aria-valuetext", frames[frame].caption);
  if (pointed !== null) fillTip();
}

function pause() {
  clearInterval(timer);
  timer = null;
  play.textContent = "Play";
}

function advance() {
  show((current + 1) % frames.length);
  if (current === frames.length - 1) pause();
}

for (const type of ["pointerover", "focusin"]) {
  picture.addEventListener(type, (event) => point(event.target.closest("[data-state]")));
}
for (const type of ["mouseleave", "focusout"]) picture.addEventListener(type, () => point(null));
addEventListener("scroll", () => point(picture.querySelector("[data-state]:focus")));

if (slider) {
  show(current);
  slider.addEventListener("input", () => {
    pause();
    show(slider.valueAsNumber);
  });
  play.addEventListener("click", () => {
    if (timer !== null) return pause();
    play.textContent = "Pause";
    timer = setInterval(advance, FRAME_MILLISECONDS);
    advance();
  });
}
