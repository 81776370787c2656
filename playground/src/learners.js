// The choice of a learner, its settings, and the agent's actions.

import { $, element } from "./dom.js";

const SIGNS = {
  up: "↑",
  right: "→",
  down: "↓",
  left: "←",
  "up-right": "↗",
  "down-right": "↘",
  "down-left": "↙",
  "up-left": "↖",
};
const LETTERS = { rate: " α", explore: " ε", lambda: " λ" };
const valueOf = ({ learner = null, method = null }) => JSON.stringify({ learner, method });
const option = (label, pick, title = "") => element("option", { value: pick ? valueOf(pick) : "", title }, label);

export function showLearners({ own, methods }) {
  const [group, chosen] = [(label, options) => element("optgroup", { label }, ...options), $("learner").value];
  $("learner").replaceChildren(
    option("Exact solution", null),
    ...(own.length
      ? [
          group(
            "In this world's text",
            own.map(({ name, label }) => option(label, { learner: name })),
          ),
        ]
      : []),
    group(
      "Methods",
      methods.map(({ name, meaning }) => option(name, { method: name }, meaning)),
    ),
  );
  $("learner").value = chosen;
}

export const chosenPick = () => ($("learner").value ? { ...JSON.parse($("learner").value), settings: {} } : null);

// `onSet` gets a setting's name and its new text, which is empty for "as usual".
export function showPick({ pick, learner }, onSet) {
  const value = pick ? valueOf(pick) : "";
  if (![...$("learner").options].some((each) => each.value === value)) $("learner").append(option(learner.label, pick));
  if ($("learner").value !== value) $("learner").value = value;
  const [settings, box] = [learner?.settings ?? [], $("settings")];
  if (settings.map(({ name }) => name).join() !== [...box.querySelectorAll("input")].map(({ name }) => name).join()) {
    const field = ({ name, meaning }) => {
      const input = element("input", {
        name,
        placeholder: "none",
        spellcheck: false,
        onchange: () => onSet(name, input.value.trim()),
      });
      return element("label", { title: meaning }, name + (LETTERS[name] ?? ""), input);
    };
    box.replaceChildren(...settings.map(field));
  }
  box.querySelectorAll("input").forEach((input, index) => {
    if (input !== document.activeElement) input.value = settings[index].value;
    input.parentNode.classList.toggle("wide", input.value.length > 7);
  });
}

// Buttons are reused, so that one keeps the focus from step to step.
export function showActions(agent, onTake) {
  const [actions, box] = [agent?.actions ?? [], $("actions")];
  const hadFocus = box.contains(document.activeElement);
  while (box.children.length > actions.length) box.lastChild.remove();
  actions.forEach(({ name, label }, index) => {
    const button = box.children[index] ?? box.appendChild(element("button"));
    const textContent = Object.hasOwn(SIGNS, name) ? SIGNS[name] : label;
    Object.assign(button, { textContent, ariaLabel: `Take ${label}`, onclick: () => onTake(name) });
  });
  if (hadFocus && !box.contains(document.activeElement)) (box.lastChild ?? $("picture")).focus({ preventScroll: true });
  $("standing").textContent = agent ? `${agent.shown === agent.state ? "From" : "Next, from"} ${agent.name}, take` : "";
}
