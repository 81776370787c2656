// Puts one of Python's frames on the page.

import { $, element, worded } from "./dom.js";
import { showAgent, showPicture } from "./picture.js";
import { showTools } from "./pointing.js";

export function showFrame(frame) {
  $("title").textContent = frame.title;
  $("summary").textContent = frame.summary;
  $("command").textContent = frame.command;
  document.title = `${frame.title} · qldsl playground`;
  document.body.classList.toggle("learning", Boolean(frame.pick));
  document.body.classList.toggle("finished", Boolean(frame.finished));
  showPicture(frame.picture);
  showTools();
  showTable(frame);
  if (frame.verdict) showVerdict(frame.verdict);
  showUpdates(frame);
  $("curve").innerHTML = frame.curve ?? "";
  $("moment").textContent = frame.moment ?? "";
  $("progress").value = frame.progress ?? 0;
  showAgent(frame.agent ?? null);
}

function showTable({ table, agent }) {
  const box = $("table");
  box.innerHTML = table;
  const row = box.querySelector(`[data-row="${agent?.shown}"]`);
  row?.classList.add("current");
  const [inner, outer] = [box.querySelector(".changed") ?? row, box].map((each) => each?.getBoundingClientRect());
  if (!inner) return;
  if (inner.top < outer.top + inner.height || inner.bottom > outer.bottom)
    box.scrollTop += inner.top - outer.top - outer.height / 2;
  if (inner.left < outer.left || inner.right > outer.right) box.scrollLeft += inner.left - outer.left - outer.width / 2;
}

export function showVerdict({ grade, lines: [first, ...rest] }) {
  $("verdict").dataset.grade = grade;
  $("verdict").replaceChildren(
    element("strong", {}, ...worded(first)),
    ...rest.map((line) => element("p", {}, ...worded(line))),
  );
}

// The newest comes first, and largest.
function showUpdates({ updates = [], note = "", learner }) {
  const items = updates.map(([step, sum]) =>
    element("li", {}, element("span", {}, step), element("b", { style: `--length: ${sum.length}` }, sum)),
  );
  $("updates").replaceChildren(...items.reverse());
  $("updates").classList.toggle("past", Boolean(note));
  $("note").textContent = note;
  $("rule").textContent = learner?.rule ?? "";
}
