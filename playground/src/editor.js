// CodeMirror. Its colours, problems, completions and hovers all come from Python.

import { acceptCompletion, autocompletion } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, isolateHistory, redo, undo } from "@codemirror/commands";
import { lintKeymap, setDiagnostics } from "@codemirror/lint";
import { EditorState, StateEffect, StateField } from "@codemirror/state";
import {
  Decoration,
  EditorView,
  drawSelection,
  highlightActiveLine,
  hoverTooltip,
  keymap,
  lineNumbers,
} from "@codemirror/view";
import { element, sentence, worded } from "./dom.js";

const recolour = StateEffect.define();
const colours = StateField.define({
  create: () => Decoration.none,
  update: (marks, { effects, changes }) => effects.find((each) => each.is(recolour))?.value ?? marks.map(changes),
  provide: (field) => EditorView.decorations.from(field),
});

export class Editor {
  #view;
  #extensions;

  // `complete` and `hover` take a position, and promise Python's answer or nothing.
  constructor(parent, { onEdit, complete, hover }) {
    const completions = async (context) => {
      if (!context.view.hasFocus) return null;
      if (!context.explicit && !context.matchBefore(/[\p{L}_][\p{L}\p{N}_-]*/u)) return null;
      const found = await complete(context.pos);
      const typed = found && context.state.sliceDoc(found.from, found.to);
      // Enter must end a line whose last word is already whole.
      return context.explicit || !found?.options.some(({ label }) => label === typed) ? found : null;
    };
    const tooltip = async (view, at) => {
      const found = await hover(at);
      const dom = found && element("div", { className: "hover", innerHTML: found.html });
      return found ? { pos: found.from, end: found.to, above: true, create: () => ({ dom }) } : null;
    };
    this.#extensions = [
      [lineNumbers(), history(), drawSelection(), highlightActiveLine(), colours, EditorView.lineWrapping],
      [autocompletion({ override: [completions], icons: false }), hoverTooltip(tooltip, { hideOnChange: true })],
      keymap.of([{ key: "Tab", run: acceptCompletion }, ...defaultKeymap, ...historyKeymap, ...lintKeymap]),
      EditorState.languageData.of(() => [{ commentTokens: { line: "#" } }]),
      EditorView.contentAttributes.of({ "aria-label": "The world's text", tabindex: "0" }),
      EditorView.updateListener.of((update) => update.docChanged && onEdit()),
    ];
    this.#view = new EditorView({ parent });
  }

  get text() {
    return this.#view.state.doc.toString();
  }

  open(text) {
    this.#view.setState(EditorState.create({ doc: text, extensions: this.#extensions }));
    this.#view.scrollDOM.scrollTo(0, 0);
  }

  // As the smallest change, so that the cursor and the colours around it stay. One that `joins` shares the last undo.
  rewrite(text, joins) {
    const old = this.text;
    let [from, tail] = [0, 0];
    while (from < old.length && old[from] === text[from]) from++;
    while (tail < Math.min(old.length, text.length) - from && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
    if (text === old) return;
    this.#view.dispatch({
      changes: { from, to: old.length - tail, insert: text.slice(from, text.length - tail) },
      userEvent: joins ? "input.type.compose" : undefined, // which the history always joins
      annotations: joins ? [] : isolateHistory.of("before"),
    });
    this.#reveal(from);
  }

  colour(tokens) {
    const marks = tokens.map(([from, to, kind]) => Decoration.mark({ class: `t-${kind}` }).range(from, to));
    this.#view.dispatch({ effects: recolour.of(Decoration.set(marks)) });
  }

  mark(problems) {
    const diagnostics = problems.map(({ from, to, severity, message, hint, fixes }) => ({
      from,
      to,
      severity,
      message,
      renderMessage: () => element("span", {}, ...worded([message, hint].filter(Boolean).map(sentence).join(" "))),
      actions: fixes.map((fix) => ({ name: fix.title.replaceAll("`", ""), apply: this.fixer(fix) })),
    }));
    this.#view.dispatch(setDiagnostics(this.#view.state, diagnostics));
  }

  // A fix is for the text as it is now, and does nothing to a later one.
  fixer({ from, to, insert }) {
    const { doc } = this.#view.state;
    return () => {
      if (this.#view.state.doc === doc) this.#view.dispatch({ changes: { from, to, insert } });
      this.#view.focus();
    };
  }

  select({ from, to }) {
    const within = (at) => Math.min(at, this.#view.state.doc.length);
    this.#view.dispatch({ selection: { anchor: within(from), head: within(to) }, scrollIntoView: true });
    this.#view.focus();
  }

  undo = () => undo(this.#view);
  redo = () => redo(this.#view);

  // Within the editor alone, as the page must not move under a finger that draws.
  #reveal(at) {
    const [{ top, bottom }, box] = [this.#view.lineBlockAt(at), this.#view.scrollDOM];
    if (top < box.scrollTop || bottom > box.scrollTop + box.clientHeight) box.scrollTop = top - box.clientHeight / 3;
  }
}
