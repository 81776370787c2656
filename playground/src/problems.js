// The list of errors and warnings under the editor.

import { $, element, sentence, worded } from "./dom.js";

export function showProblems(problems, editor) {
  editor.mark(problems);
  const items = problems.map((problem) => {
    const { line, severity, message, hint, fixes } = problem;
    const place = element("button", { className: "line", onclick: () => editor.select(problem) }, `Line ${line}`);
    const words = element("span", {}, ...worded([message, hint].filter(Boolean).map(sentence).join(" ")));
    const buttons = fixes.map((fix) =>
      element("button", { className: "fix", onclick: editor.fixer(fix) }, ...worded(fix.title)),
    );
    return element("li", { className: severity }, place, words, ...buttons);
  });
  $("problems").replaceChildren(...items);
}
