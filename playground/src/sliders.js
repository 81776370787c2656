// A slider and a number for each parameter. They are updated in place, since one may be under the visitor's hand.

import { $, element } from "./dom.js";

let [held, edits] = [null, 0];
for (const type of ["pointerup", "pointercancel"]) addEventListener(type, () => (held = null));

// `onSlide` gets a name, a value, and whether this goes on from the last.
export function showSliders(sliders, onSlide) {
  const box = $("sliders");
  if (sliders.map(({ name }) => name).join("\n") !== [...box.children].map((row) => row.dataset.name).join("\n")) {
    box.replaceChildren(...sliders.map(({ name }) => row(name, onSlide)));
  }
  sliders.forEach(({ value, low, high, step }, index) => {
    const [range, number] = box.children[index].querySelectorAll("input");
    if (range === held) return;
    Object.assign(range, { min: low, max: high, step, value });
    if (number !== document.activeElement) number.value = value;
  });
}

function row(name, onSlide) {
  const range = element("input", { type: "range", ariaLabel: name });
  const number = element("input", { type: "number", step: "any", ariaLabel: `${name}, as a number` });
  range.onpointerdown = () => ([held, edits] = [range, 0]);
  range.oninput = () => {
    number.value = range.value;
    onSlide(name, range.valueAsNumber, range === held && edits++ > 0);
  };
  number.onchange = () => Number.isFinite(number.valueAsNumber) && onSlide(name, number.valueAsNumber, false);
  const made = element("div", {}, element("span", { title: name }, name), range, number);
  made.dataset.name = name;
  return made;
}
