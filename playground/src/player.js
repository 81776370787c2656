// Steps, plays and walks the chosen learner. Each new command ends the one before.

import { $, pause } from "./dom.js";
import { chosenPick, showActions, showPick } from "./learners.js";
import { Refusal } from "./python.js";
import { showFrame } from "./results.js";

// Steps a second, for each place of the slider.
const SPEEDS = [1, 2, 5, 12, 50, 250, 2000, 20_000];
const FRAME_MILLISECONDS = 80;
const VERDICT_MILLISECONDS = 600;

export class Player {
  // The learner, as Python's `Pick`; null is the exact solution.
  pick = null;
  isRunning = false;
  #frame = {};
  #turn = 0;
  #walking = Promise.resolve();
  #walks = 0;
  #ask;
  #guard;
  #onRun;

  // `ask` waits until Python has the present world. `guard` reports what goes wrong in a job.
  constructor({ ask, guard, onRun }) {
    [this.#ask, this.#guard, this.#onRun] = [ask, guard, onRun];
    $("learner").onchange = () => this.#choose(chosenPick());
    $("reset").onclick = () => this.#choose(this.pick);
    $("step").onclick = () => this.#run(async (show) => show(await ask("step")), false);
    $("episode").onclick = () => this.#run((show) => this.#until({ episodes: 1 }, show));
    $("finish").onclick = () => this.#run((show) => this.#until({}, show));
    $("play").onclick = () => (this.isRunning ? this.pause() : this.#run((show) => this.#play(show)));
    $("looks").onchange = $("tables").onchange = () => guard(async () => this.show(await ask("look", { looks: this.looks })));
    $("speed").oninput = () => ($("speed").ariaValueText = $("pace").textContent = `${this.#speed.toLocaleString("en")}/s`);
    $("speed").oninput();
  }

  get looks() {
    return { shows_q: $("shows-q").checked, shows_r: $("shows-r").checked };
  }

  get #speed() {
    return SPEEDS[$("speed").valueAsNumber];
  }

  show(frame) {
    [this.#frame, this.pick] = [frame, frame.pick];
    showPick(frame, (name, text) => {
      const { [name]: old, ...others } = this.pick.settings;
      this.#choose({ ...this.pick, settings: text ? { ...others, [name]: text } : others }, true);
    });
    showActions(frame.agent, (name) => this.walk(() => ({ name })));
    showFrame(frame);
  }

  stop() {
    this.#turn += 1;
    this.#setRunning(false);
  }

  // The last slice may have gone on unseen, and its verdict may be old.
  pause() {
    this.#run(async (show) => show(await this.#ask("look", { looks: this.looks })), false);
  }

  // For a world that Python has just read. The learner is brought to where it stood, or with `toEnd` to its end.
  async restart(ask, toEnd) {
    this.stop();
    const start = (pick) => ask("show", { pick, looks: this.looks, keeps_up: true });
    const [turn, fallBack] = [this.#turn, (error) => {
      if (!(error instanceof Refusal && this.pick)) throw error;
      this.#guard(() => Promise.reject(error));
      return start(null);
    }];
    const frame = await start(this.pick).catch(fallBack);
    if (turn === this.#turn) this.#catchUp(toEnd && frame.pick ? { ...frame, behind: -1 } : frame);
  }

  // `choose` picks one of the agent's actions, once it is known where the agent stands.
  walk(choose) {
    if (this.#walks > 2) return; // a key that is held down must not run ahead of the picture
    this.#walks += 1;
    const job = async (show) => {
      if (!this.#frame.agent) show(await this.#ask("walk"));
      const action = this.#frame.agent && choose(this.#frame.agent);
      if (action) show(await this.#ask("walk", { action: action.name }));
    };
    this.#walking = this.#walking.then(() => this.#run(job, false)).then(() => (this.#walks -= 1));
  }

  #choose(pick, keepsUp = false) {
    this.#run(async (show) => {
      const frame = await this.#ask("show", { pick, looks: this.looks, keeps_up: keepsUp });
      if (frame.behind) this.#catchUp(frame);
      else show(frame);
    }, false);
  }

  #catchUp(frame) {
    if (frame.behind) this.#run((show) => this.#until(frame.behind > 0 ? { steps: frame.behind } : {}, show));
    else this.show(frame);
  }

  // A job's `show` says whether the job may go on.
  async #run(job, isLong = true) {
    const turn = ++this.#turn;
    this.#setRunning(isLong);
    await this.#guard(() => job((frame) => (this.show(frame), turn === this.#turn)));
    if (turn === this.#turn) this.#setRunning(false);
  }

  async #until({ steps, episodes }, show) {
    let frame;
    do frame = await this.#ask("play", { steps: frame?.left ?? steps, episodes });
    while (show(frame) && !frame.arrived);
  }

  async #play(show) {
    for (let [judged, turn] = [-Infinity, this.#turn]; turn === this.#turn; ) {
      const [began, steps] = [performance.now(), Math.max(Math.round((this.#speed * FRAME_MILLISECONDS) / 1000), 1)];
      const isDue = began - judged > VERDICT_MILLISECONDS;
      if (isDue) judged = began;
      const frame = await this.#ask("play", { steps, with_verdict: isDue });
      if (!show(frame) || frame.finished) return;
      await pause((1000 * steps) / this.#speed - (performance.now() - began));
    }
  }

  #setRunning(isRunning) {
    this.isRunning = isRunning;
    $("play").lastChild.textContent = isRunning ? "Pause" : "Play";
    document.body.classList.toggle("running", isRunning);
    // A screen reader could not keep up.
    for (const id of ["verdict", "latest"]) $(id).ariaLive = isRunning ? "off" : "polite";
    this.#onRun();
  }
}
