// What the pointer and the arrow keys do on the picture: walk the agent, or draw.

import { $ } from "./dom.js";
import { cellOf, centreOf, markCells, nodeOf, picture, placeAt, placeOf, stateAt } from "./picture.js";

const ARROWS = {
  ArrowUp: ["up", 0, -1],
  ArrowRight: ["right", 1, 0],
  ArrowDown: ["down", 0, 1],
  ArrowLeft: ["left", -1, 0],
};
const HINTS = {
  walk: "Arrow keys walk the agent.",
  toggle: "Click or drag to add and remove walls.",
  start: "Click where episodes should start.",
  goal: "Click where the goal should be.",
  floor: "Click or drag to make plain floor.",
};
const tool = () => document.querySelector("[name=tool]:checked").value;
let [cursor, stroke] = [undefined, null];

// `walk` gets a function that picks one of an agent's actions. `paint` gets a stroke, and a place that it has come to.
export function listen({ walk, paint }) {
  const box = $("picture");
  const draw = (place) => {
    if (place === undefined || place === stroke.last) return;
    for (const each of between(stroke.last, place)) paint(stroke, each);
    stroke.last = place;
  };
  box.onpointerdown = (event) => {
    if (event.button || tool() === "walk") return;
    stroke = { tool: tool() };
    box.setPointerCapture(event.pointerId);
    draw(placeAt(event));
  };
  box.onpointermove = (event) => {
    if (tool() === "walk") return;
    if (stroke && !["start", "goal"].includes(stroke.tool)) draw(placeAt(event));
    showCursor(event.pointerType === "touch" ? undefined : placeAt(event));
  };
  box.onpointerup = box.onpointercancel = () => (stroke = null);
  box.onpointerleave = box.onblur = () => showCursor(undefined);
  box.onclick = (event) => {
    const [place, state] = [placeAt(event), stateAt(event)];
    if (tool() === "walk" && (place ?? state) !== undefined) walk((agent) => towards(agent, place, Number(state)));
  };
  addEventListener("keydown", (event) => {
    const isIdle = event.target === document.body && document.documentElement.scrollHeight <= innerHeight;
    const isOurs = isIdle || event.target === box || event.target.closest("#transport button, #actions");
    if (!isOurs || event.altKey || event.ctrlKey || event.metaKey) return;
    const arrow = ARROWS[event.key];
    if (arrow && (tool() === "walk" || event.target !== box)) walk((agent) => along(agent, ...arrow));
    else if (arrow) showCursor(beside(cursor, arrow[1], arrow[2]));
    else if (event.target === box && [" ", "Enter"].includes(event.key) && cursor !== undefined)
      paint({ tool: tool() }, cursor);
    else return;
    event.preventDefault();
  });
  $("tools").onchange = () => showTools();
  for (const label of $("tools").querySelectorAll("label")) {
    label.onpointerup = () => setTimeout(() => box.focus({ preventScroll: true }));
  }
}

// Only those that suit the picture.
export function showTools() {
  const { width, places = {} } = picture();
  const hasPlaces = width > 0 || Object.keys(places).length > 0;
  for (const input of document.getElementsByName("tool")) {
    input.disabled = !{ walk: true, start: hasPlaces, goal: hasPlaces, toggle: width, floor: width }[input.value];
    if (input.disabled && input.checked) $("tool-walk").checked = true;
  }
  $("shows-q").disabled = !width || !picture().hasQ;
  $("picture").dataset.tool = tool();
  $("hint").textContent = HINTS[tool()];
  showCursor(tool() === "walk" ? undefined : cursor);
}

// The cells after one, up to another. A quick drag skips some, and a wall must have no gaps.
function between(first, last) {
  if (!(Math.min(first, last) >= picture().rooms)) return [last];
  const [[x, y], [toX, toY]] = [cellOf(first), cellOf(last)];
  const length = Math.max(Math.abs(toX - x), Math.abs(toY - y));
  const at = (from, to, index) => Math.round(from + ((to - from) * (index + 1)) / length);
  return Array.from({ length }, (_, index) => placeOf(at(x, toX, index), at(y, toY, index)));
}

function showCursor(place) {
  markCells("cursor", (cursor = place) === undefined ? [] : [place]);
}

function beside(place, dx, dy) {
  const { rooms, width } = picture();
  if (place === undefined) return width ? rooms : 0;
  if (place < rooms) return (place + dx + dy + rooms) % rooms;
  const [column, row] = cellOf(place);
  return placeOf(column + dx, row + dy) ?? place;
}

// The action of that name, or else the one whose destination is drawn most nearly that way.
function along({ state, actions }, name, dx, dy) {
  const [named, here] = [actions.find((action) => action.name === name), nodeOf(state)];
  if (named || !here) return named;
  const [x, y] = centreOf(here);
  const fit = ({ to }) => {
    const [a, b] = nodeOf(to) ? centreOf(nodeOf(to)) : [x, y];
    return ((a - x) * dx + (b - y) * dy) / (Math.hypot(a - x, b - y) || 1);
  };
  return actions.filter((action) => fit(action) > 0.1).sort((a, b) => fit(b) - fit(a))[0];
}

function towards(agent, place, state) {
  const { rooms } = picture();
  const door = agent.actions.find(({ to }) => to === state);
  if (door || !(place >= rooms && agent.place >= rooms)) return door;
  const [dx, dy] = cellOf(place).map((at, axis) => at - cellOf(agent.place)[axis]);
  const [across, down] = [dx && (dx > 0 ? "right" : "left"), dy && (dy > 0 ? "down" : "up")];
  const names = [`${down}-${across}`, Math.abs(dx) > Math.abs(dy) ? across : down || "stay"];
  return names.map((name) => agent.actions.find((action) => action.name === name)).find(Boolean);
}
