// Steps, plays and walks the chosen learner. Each new command ends the one before.

import { $, pause, toast } from "./dom.js";
import { chosenPick, showActions, showPick } from "./learners.js";
import { Refusal } from "./python.js";
import { showFrame, showVerdict } from "./results.js";

// Steps a second, for each place of the slider.
const SPEEDS = [1, 2, 5, 12, 50, 250, 2000, 20_000];
const FRAME_MILLISECONDS = 80;
const VERDICT_MILLISECONDS = 600;
const ADVICE_MILLISECONDS = 400;
const TO_THE_END = -1;
const aimAt = (behind) => (behind === TO_THE_END ? {} : { steps: behind });

export class Player {
  // The learner, as Python's `Pick`; null is the exact solution.
  pick = null;
  isRunning = false;
  #frame = {};
  // It counts commands.
  #turn = 0;
  #stoppedAt = 0;
  // The steps that a restarted learner has yet to make up.
  #behind = 0;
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
    $("episode").onclick = () => this.#run((show) => this.#until({ to_episodes_end: true }, show));
    $("finish").onclick = () => this.#run((show) => this.#until({}, show));
    $("play").onclick = () => (this.isRunning ? this.pause() : this.#run((show) => this.#play(show)));
    $("looks").onchange = $("tables").onchange = () =>
      guard(async () => this.show(await ask("look", { looks: this.looks })));
    $("speed").oninput = () =>
      ($("speed").ariaValueText = $("pace").textContent = `${this.#speed.toLocaleString("en")}/s`);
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
    if (frame.finished) this.#guard(() => this.#advise(frame));
  }

  // It takes a while, so it waits for a lull in the typing.
  async #advise(frame) {
    const turn = this.#turn;
    await pause(ADVICE_MILLISECONDS);
    const verdict = turn === this.#turn && frame === this.#frame && (await this.#ask("advise"));
    if (verdict && frame === this.#frame) showVerdict(verdict);
  }

  stop() {
    this.#stoppedAt = ++this.#turn;
    this.#setRunning(false);
  }

  // Another world is coming. A learner that comes with it is run to its end.
  turnTo(pick) {
    [this.pick, this.#behind] = [pick, pick ? TO_THE_END : 0];
  }

  // The last slice may have gone on unseen, and its verdict may be old.
  pause() {
    this.#run(async (show) => show(await this.#ask("look", { looks: this.looks })), false);
  }

  // For a text that Python has just read. The learner is brought to where it stood, unless there is a new command.
  async restart(ask) {
    const start = (pick) => ask("show", { pick, looks: this.looks, keeps_up: true });
    let frame = await start(this.pick).catch((error) => {
      if (!(error instanceof Refusal && this.pick)) throw error;
      toast(error.message);
      return start(null);
    });
    const behind = (this.#behind = frame.pick ? this.#behind || frame.behind : 0);
    if (behind && this.#turn === this.#stoppedAt) frame = await ask("play", aimAt(behind));
    this.show(frame);
    if (frame.arrived) this.#behind = 0;
    else if (behind && this.#turn === this.#stoppedAt) {
      this.#run(async (show) => (await this.#until({ steps: frame.left }, show)) && (this.#behind = 0));
      this.#behind = behind;
    }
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
      if (frame.behind) await this.#until(aimAt(frame.behind), show);
      else show(frame);
    }, keepsUp);
  }

  // A job's `show` says whether the job may go on.
  async #run(job, isLong = true) {
    const turn = ++this.#turn;
    this.#behind = 0;
    this.#setRunning(isLong);
    await this.#guard(() => job((frame) => (this.show(frame), turn === this.#turn)));
    if (turn === this.#turn) this.#setRunning(false);
  }

  // Says whether it got there.
  async #until(aim, show) {
    for (let frame; !frame?.arrived;) {
      frame = await this.#ask("play", { ...aim, steps: frame?.left ?? aim.steps });
      if (!show(frame)) return false;
    }
    return true;
  }

  async #play(show) {
    for (let [judged, turn] = [-Infinity, this.#turn]; turn === this.#turn;) {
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
