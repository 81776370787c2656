// Keeps Python, and so the results, up to date with the text.

import { $, banner, toast } from "./dom.js";
import * as drafts from "./drafts.js";
import { Editor } from "./editor.js";
import { showLearners } from "./learners.js";
import { markCells } from "./picture.js";
import { Player } from "./player.js";
import { showProblems } from "./problems.js";
import { Dropped, Python, Refusal } from "./python.js";
import { showSliders } from "./sliders.js";

const STATUS = { loading: "Loading Python…", idle: "Ready", busy: "Working…", failed: "Python did not load" };
const STOP_MILLISECONDS = 700;
const STALE_MILLISECONDS = 2000;

export class Workbench {
  #name;
  #files;
  // These count the worlds that were opened, and the edits.
  #world = 0;
  #version = 0;
  #known = {};
  #checking = null;
  #rewrites = Promise.resolve();
  #slides = new Map();

  constructor() {
    const advise = (kind) => (at) =>
      this.python.state === "loading" ? null : this.python.ask(kind, { page: this.page, at }).catch(() => null);
    this.editor = new Editor($("editor"), {
      onEdit: () => this.#edited(),
      complete: advise("complete"),
      hover: advise("hover"),
    });
    this.python = new Python((state, why) => this.#showStatus(state, why));
    this.player = new Player({ ask: this.ask, guard: this.guard, onRun: () => this.#showStatus(this.python.state) });
  }

  get page() {
    return { name: this.#name, text: this.editor.text, files: this.#files };
  }

  // `colours`, `checked` and `frame` are there if they were worked out by the build.
  open({ page: { name, text, files, pick = null }, colours, checked, frame, resume }) {
    [this.#name, this.#files] = [name, files];
    this.#world += 1;
    this.player.stop();
    this.editor.open(text);
    $("name").textContent = name;
    if (resume) resume();
    else drafts.turnTo(this.page);
    if (this.python.state !== "failed") banner();
    $("shows-values").checked = $("shows-table").checked = true;
    document.body.classList.toggle("blank", !frame);
    this.editor.colour(colours ?? []);
    showProblems([], this.editor);
    if (checked) this.#showChecked(checked, true);
    else showSliders([]);
    if (frame) this.player.show(frame);
    this.player.turnTo(pick);
    this.#refresh();
  }

  attach(files) {
    this.#files = { ...this.#files, ...files };
    this.#edited();
  }

  keep() {
    if (drafts.keep(this.page)) return;
    banner("This browser would not store your text. Download it or copy a link before you leave.");
  }

  // A request about the world in the editor. Its answer is dropped if another world is there by then.
  ask = async (kind, given) => {
    const world = this.#world;
    if (this.#known.life !== this.python.life) this.#refresh();
    await this.#checking;
    return this.#askOf(world)(kind, given);
  };

  guard = async (job) => {
    try {
      await job();
    } catch (error) {
      if (!(error instanceof Dropped)) toast(error.message);
    }
  };

  // Python is given a moment to end its slice. If it does not answer, a new one takes its place.
  stop() {
    const again = { label: "Run again", run: () => this.#refresh() };
    const force = () => {
      this.python.restart();
      banner("Stopped. For a large world, download it and use `qldsl run`.", again);
    };
    if (this.python.busyMilliseconds > STOP_MILLISECONDS) return force();
    const asked = performance.now();
    if (this.player.isRunning) this.player.pause();
    setTimeout(() => this.python.busyMilliseconds > performance.now() - asked && force(), STOP_MILLISECONDS);
  }

  // A stroke of `toggle` learns from its first cell whether it adds walls or removes them.
  paint = (stroke, place) => {
    (stroke.places ??= []).push(place);
    this.#rewrite(async (ask) => {
      if (!stroke.places.length) return;
      const { text, tool, note } = await ask("paint", {
        page: this.page,
        tool: stroke.tool,
        places: stroke.places.splice(0),
      });
      if (note) toast(note);
      const joins = stroke.hasEdited;
      Object.assign(stroke, { tool, hasEdited: joins || text !== this.editor.text });
      return [text, joins];
    });
  };

  #slide = (name, value, joins) => {
    this.#slides.set(name, [value, this.#slides.get(name)?.[1] ?? joins]);
    this.#rewrite(async (ask) => {
      const latest = this.#slides.get(name);
      if (this.#slides.delete(name))
        return [await ask("slide", { page: this.page, name, value: latest[0] }), latest[1]];
    });
  };

  // One at a time. A new text is dropped if the visitor has typed since the one that it was made from.
  #rewrite(job) {
    const ask = this.#askOf(this.#world);
    const run = async () => {
      const before = this.editor.text;
      const made = await job(ask);
      if (made && before === this.editor.text) this.editor.rewrite(...made);
    };
    this.#rewrites = this.#rewrites.then(() => this.guard(run));
  }

  #askOf(world) {
    return async (kind, given) => {
      const answer = world === this.#world && this.python.ask(kind, given);
      await answer?.catch?.(() => {});
      if (world !== this.#world) throw new Dropped();
      return answer;
    };
  }

  #edited() {
    if (location.hash) history.replaceState(null, "", location.pathname + location.search);
    this.keep();
    this.#refresh();
  }

  #refresh() {
    const version = ++this.#version;
    this.player.stop();
    document.body.dataset.current = false;
    this.#checking ??= this.#catchUp().finally(() => (this.#checking = null));
    // Work on an older text is not worth waiting for, once it has taken longer than a new Python would.
    const patience = Math.max(STALE_MILLISECONDS, this.python.loadMilliseconds);
    setTimeout(() => {
      if (version !== this.#version || this.#known.version === version || this.python.busyMilliseconds < patience)
        return;
      this.python.restart();
    }, patience + 50);
  }

  async #catchUp() {
    await null; // CodeMirror may be in the midst of an update
    while (this.#known.version !== this.#version) {
      const [version, world, life] = [this.#version, this.#world, this.python.life];
      const isNew = this.#known.world !== world;
      this.#known = { version, world, life };
      try {
        await this.#check(this.#askOf(world), isNew, () => version === this.#version);
      } catch (error) {
        if (!(error instanceof Dropped)) this.#showRefusal(error);
      }
    }
    document.body.dataset.current = this.#known.life === this.python.life && this.python.state !== "failed";
  }

  async #check(ask, isNew, isCurrent) {
    const page = this.page;
    const [colouring, checking] = [ask("colours", { page }), ask("check", { page, is_new: isNew })];
    colouring.then(
      (colours) => isCurrent() && this.editor.colour(colours),
      () => {},
    );
    const checked = await checking;
    if (!$("banner-action").hidden) banner(); // it was about work that did not end
    this.#showChecked(checked, isCurrent());
    if (!checked.sliders) return;
    await this.player.restart(ask);
    document.body.classList.remove("blank");
  }

  #showChecked({ problems, sliders, learners, walls }, isCurrent) {
    if (isCurrent) showProblems(problems, this.editor);
    document.body.classList.toggle("wrong", !sliders);
    if (walls) markCells("wall", walls);
    if (sliders && isCurrent && !this.#slides.size) showSliders(sliders, this.#slide);
    if (learners) showLearners(learners);
  }

  #showRefusal(error) {
    if (!(error instanceof Refusal)) console.error(error);
    showProblems([], this.editor);
    document.body.classList.add("wrong");
    banner(error.message, { label: "Download it", run: () => $("formats").querySelector("[value=world]").click() });
  }

  #showStatus(state, why) {
    const isWorking = state === "busy" || (state === "idle" && this.player?.isRunning);
    document.body.dataset.python = state;
    $("status").textContent = isWorking && state === "idle" ? "Learning…" : STATUS[state];
    $("stop").disabled = !isWorking;
    const run = () => (state === "failed" && (this.python.restart(), banner()), this.#refresh());
    if (why)
      banner(state === "failed" ? `Python did not load: ${why}. Your text is still kept.` : why, {
        label: "Try again",
        run,
      });
  }
}
