"use strict";
// Swaps in the frame that the slider names, and shows the Q of the state that is pointed at, tapped or focused.

const { states, frames, letter } = JSON.parse(document.getElementById("data").textContent);
const [picture, tip, slider, play, moment] = ["picture", "tip", "slider", "play", "moment"].map((id) =>
  document.getElementById(id),
);
const scroller = picture.firstElementChild;
const drawings = [...document.querySelectorAll("template")].map((template) => template.content.firstElementChild);
drawings.push(scroller.firstElementChild);
const ring = document.createElementNS(drawings[0].namespaceURI, "rect");
ring.id = "ring";
const MOST_TAB_STOPS = 100;
const ZOOM = 1.25;
const MOST_ROWS = 20;
const FRAME_MILLISECONDS = 350;
const GAP = 6;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
let current = frames.length - 1;
let timer = null;
// A state may be drawn twice, and is drawn anew in each frame, so these hold keys and not elements.
let pointed = null;
let hovered = null;
let visited = null;
let isSwapping = false;

const targets = () => [...picture.querySelectorAll("[data-state]")];
const find = (key) => picture.querySelector(`[data-key="${key}"]`);
const focused = () => picture.querySelector("[data-state]:focus");
const under = (event) => event.target.closest("[data-state]");
const clamp = (value, low, high) => Math.max(low, Math.min(value, high));

function prepare(drawing) {
  const title = drawing.querySelector("title");
  if (!title) return;
  // A <title> would raise the browser's own tooltip over ours.
  drawing.setAttribute("aria-label", title.textContent);
  title.remove();
  drawing.style.width = `${ZOOM * drawing.getAttribute("width")}px`;
  const copies = {};
  for (const target of drawing.querySelectorAll("[data-state]")) {
    const { state } = target.dataset;
    copies[state] = (copies[state] ?? 0) + 1;
    target.dataset.key = `${state}/${copies[state]}`;
    target.setAttribute("role", "img");
    target.setAttribute("aria-label", `State ${states[state].name}`);
    // What an image holds is hidden from screen readers.
    drawing.setAttribute("role", "group");
  }
  for (const text of drawing.querySelectorAll("text")) text.setAttribute("aria-hidden", "true");
}

// Each state is a stop if they are few. Otherwise only the last one visited is, so that Tab can get past them.
function setTabStops() {
  const all = targets();
  const firsts = all.filter((target) => target.dataset.key.endsWith("/1"));
  const stops = new Set(firsts.length <= MOST_TAB_STOPS ? firsts : [find(visited) ?? all[0]]);
  for (const target of all) target.tabIndex = stops.has(target) ? 0 : -1;
}

// The nearest state in a direction, by preference in line.
function neighbour(from, [dx, dy]) {
  const centre = (target) => {
    const box = target.getBoundingClientRect();
    return [box.x + box.width / 2, box.y + box.height / 2];
  };
  const [x, y] = centre(from);
  let [nearest, least] = [from, Infinity];
  for (const target of targets()) {
    const [a, b] = centre(target);
    const ahead = (a - x) * dx + (b - y) * dy;
    const distance = ahead + 4 * Math.abs((a - x) * dy + (b - y) * dx);
    if (ahead > 0.1 && distance < least) [nearest, least] = [target, distance];
  }
  return nearest;
}

// A cell's own outline would lie beneath its wedges and its neighbours.
function encircle(target) {
  if (!target) return ring.remove();
  const drawing = drawings[current];
  const [box, whole] = [target, drawing].map((each) => each.getBoundingClientRect());
  const scale = drawing.getAttribute("width") / whole.width;
  const sizes = { x: box.x - whole.x, y: box.y - whole.y, width: box.width, height: box.height };
  for (const [name, size] of Object.entries(sizes)) ring.setAttribute(name, size * scale);
  drawing.append(ring);
}

function addRow(table, tag, texts) {
  const row = table.insertRow();
  texts.forEach((text, index) => (row.appendChild(document.createElement(index ? tag : "th")).textContent = text));
}

function fillTip(state, most) {
  const { name, first, actions, exact } = states[state];
  const table = document.createElement("table");
  addRow(table, "th", actions.length ? [name, letter, ...(exact ? [`exact ${letter}`] : [])] : [name, "ends the episode"]);
  actions.slice(0, most).forEach((action, index) => {
    addRow(table, "td", [action, frames[current].q[first + index], ...(exact ? [exact[index]] : [])]);
  });
  if (actions.length > most) addRow(table, "td", [`${actions.length - most} more`]);
  tip.replaceChildren(table);
}

// Puts the tip on the first side of the box where it is all in view, and says whether there was one.
function placeTip(box, view) {
  const { width, height } = tip.getBoundingClientRect();
  const x = clamp(box.x + (box.width - width) / 2, view.left, view.right - width);
  const y = clamp(box.y, view.top, view.bottom - height);
  const sides = [[box.right + GAP, y], [box.left - GAP - width, y], [x, box.bottom + GAP], [x, box.top - GAP - height]];
  const side = sides.find(([a, b]) => a >= view.left && a <= view.right - width && b >= view.top && b <= view.bottom - height);
  [tip.style.left, tip.style.top] = (side ?? sides[2]).map((at) => `${at}px`);
  return side !== undefined;
}

function showTip() {
  picture.querySelector("[aria-describedby]")?.removeAttribute("aria-describedby");
  const target = find(pointed);
  tip.hidden = !target;
  if (!target) return;
  target.setAttribute("aria-describedby", tip.id);
  // This is what is left in view after a pinch.
  const { offsetLeft, offsetTop, width, height } = visualViewport;
  const view = new DOMRect(offsetLeft + GAP, offsetTop + GAP, width - 2 * GAP, height - 2 * GAP);
  const [box, edge] = [target, scroller].map((each) => each.getBoundingClientRect());
  tip.style.maxWidth = `${view.width}px`;
  for (let most = MOST_ROWS; most > 0; most--) {
    fillTip(target.dataset.state, most);
    if (placeTip(box, view)) break;
  }
  tip.hidden = box.right < edge.left || box.left > edge.right || box.bottom < view.top || box.top > view.bottom;
}

function point(target) {
  pointed = target?.dataset.key ?? null;
  showTip();
}

function show(frame) {
  const hadFocus = focused();
  current = frame;
  prepare(drawings[frame]);
  isSwapping = true;
  scroller.replaceChildren(drawings[frame]);
  setTabStops();
  if (hadFocus) find(visited)?.focus({ preventScroll: true });
  isSwapping = false;
  encircle(focused());
  showTip();
  if (!slider) return;
  slider.value = frame;
  moment.textContent = frames[frame].caption;
  slider.setAttribute("aria-valuetext", frames[frame].caption);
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

// Not `pointerover`, which each new frame would raise under a mouse at rest.
picture.addEventListener("pointermove", (event) => {
  const key = under(event)?.dataset.key ?? null;
  if (event.pointerType === "touch" || key === hovered) return;
  hovered = key;
  point(under(event));
});
picture.addEventListener("pointerleave", (event) => {
  hovered = null;
  if (event.pointerType !== "touch") point(null);
});
addEventListener("click", (event) => {
  under(event)?.focus({ preventScroll: true });
  if (!event.target.closest("#controls")) point(under(event));
});
picture.addEventListener("focusin", (event) => {
  if (isSwapping || !under(event)) return;
  visited = event.target.dataset.key;
  setTabStops();
  encircle(event.target);
  point(event.target);
});
picture.addEventListener("focusout", () => {
  if (isSwapping) return;
  encircle(null);
  point(null);
});
addEventListener("keydown", (event) => {
  if (event.key === "Escape") return point(null);
  const from = focused();
  if (!from || event.altKey || event.ctrlKey || event.metaKey) return;
  const others = { Home: targets()[0], End: targets().at(-1), Enter: from, " ": from };
  const to = event.key in ARROWS ? neighbour(from, ARROWS[event.key]) : others[event.key];
  if (!to) return;
  event.preventDefault();
  to.focus({ preventScroll: true });
  to.scrollIntoView({ block: "nearest", inline: "nearest" });
  point(to);
});
for (const type of ["scroll", "resize"]) {
  for (const source of [window, visualViewport]) source.addEventListener(type, showTip, { capture: true });
}

show(current);
if (slider) {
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
  addEventListener("pagehide", pause);
}
