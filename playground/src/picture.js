// Python's picture, with the agent and the drawing cursor on top of it.

import { $, element, sentence, shape, worded } from "./dom.js";

let [shown, boards] = [{ places: {} }, []];

export const picture = () => shown;

export function showPicture(next) {
  shown = next;
  if (next.svg) $("drawing").innerHTML = next.svg;
  else $("drawing").replaceChildren(element("p", {}, ...worded(sentence(next.absence))));
  const svg = $("drawing").querySelector("svg");
  svg?.style.setProperty("--width", svg.getAttribute("width"));
  $("key").innerHTML = next.key ?? "";
  $("key").append(...(next.notes ?? []).map((note) => element("span", {}, ...worded(note))));
  boards = svg ? findBoards(svg) : [];
}

// Each grid in the picture, with its corner and its cells' size in the coordinates of its `group`.
function findBoards(svg) {
  const [found, number] = [new Map(), (node, name) => Number(node.getAttribute(name))];
  for (const image of svg.querySelectorAll("image")) {
    const [width, height] = [number(image, "width") / shown.width, number(image, "height") / shown.height];
    if (shown.width) found.set(image.parentNode, { x: 0, y: 0, width, height });
  }
  for (const square of svg.querySelectorAll("rect[data-state]")) {
    const [place, side] = [shown.places[square.dataset.state], number(square, "width")];
    if (!(place >= shown.rooms) || found.has(square.parentNode.parentNode)) continue;
    const [column, row] = cellOf(place);
    const [x, y] = [number(square, "x") - column * side, number(square, "y") - row * side];
    found.set(square.parentNode.parentNode, { x, y, width: side, height: side });
  }
  return [...found].map(([group, board]) => ({ group, ...board }));
}

export const cellOf = (place) => [(place - shown.rooms) % shown.width, Math.floor((place - shown.rooms) / shown.width)];

export function placeOf(column, row) {
  const isInside = column >= 0 && column < shown.width && row >= 0 && row < shown.height;
  return isInside ? shown.rooms + row * shown.width + column : undefined;
}

export function placeAt({ clientX, clientY }) {
  for (const { group, x, y, width, height } of boards) {
    const point = new DOMPoint(clientX, clientY).matrixTransform(group.getScreenCTM().inverse());
    const place = placeOf(Math.floor((point.x - x) / width), Math.floor((point.y - y) / height));
    if (place !== undefined) return place;
  }
  return shown.places?.[stateAt({ clientX, clientY })];
}

export const stateAt = ({ clientX, clientY }) =>
  document
    .elementsFromPoint(clientX, clientY)
    .map((each) => each.closest("#drawing [data-state]"))
    .find(Boolean)?.dataset.state;

export const nodeOf = (state) => $("drawing").querySelector(`[data-state="${state}"]`);

export function centreOf(node) {
  const { x, y, width, height } = node.getBoundingClientRect();
  return [x + width / 2, y + height / 2];
}

// Puts a square of this class on each of these cells, and takes it from the others.
export function markCells(kind, places) {
  for (const old of $("drawing").querySelectorAll(`.${kind}`)) old.remove();
  for (const place of places) {
    if (place < shown.rooms) {
      const node = nodeOf(Object.keys(shown.places ?? {}).find((state) => shown.places[state] === place));
      const { x, y, width, height } = node?.getBBox() ?? {};
      node?.parentNode.append(shape("rect", { class: kind, x, y, width, height, rx: 6 }));
      continue;
    }
    const [column, row] = cellOf(place);
    for (const { group, x, y, width, height } of row < shown.height ? boards : []) {
      group.append(shape("rect", { class: kind, x: x + column * width, y: y + row * height, width, height }));
    }
  }
}

let standing = null;

// The agent lies over the picture and not in it, so that it glides from one drawing to the next.
export function showAgent(agent = standing) {
  standing = agent;
  const isCell = agent && agent.shownPlace >= shown.rooms;
  if (isCell) markCells("here", [agent.shownPlace]);
  const node = agent && (isCell ? $("drawing").querySelector(".here") : nodeOf(agent.shown));
  $("agent").hidden = !node;
  if (!node) return;
  const [box, frame] = [node, $("picture")].map((each) => each.getBoundingClientRect());
  const [width, height] = [box.width, box.height].map((side) => Math.max(side * (isCell ? 1.04 : 1.2), 16));
  const [x, y] = centreOf(node);
  Object.assign($("agent").style, {
    borderRadius: isCell ? "22%" : "50%",
    width: `${width}px`,
    height: `${height}px`,
    transform: `translate(${x - frame.x - width / 2}px, ${y - frame.y - height / 2}px)`,
  });
}

new ResizeObserver(() => showAgent()).observe($("picture"));
