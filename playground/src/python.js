// The page's side of the worker: one request at a time, in order, and a new worker whenever the old one must go.

const BUSY_MILLISECONDS = 400;
const LONGEST_MILLISECONDS = 60_000;

// Python would not do it, and the message says why.
export class Refusal extends Error {}
// The request was dropped, and the page has already said why.
export class Dropped extends Error {}

export class Python {
  #worker;
  #queue = [];
  #sent = null;
  #timers = [];
  #onChange;
  // "loading", "idle", "busy" or "failed"
  state;
  // It goes up whenever Python forgets everything.
  life = 0;
  loadMilliseconds = 0;

  constructor(onChange) {
    this.#onChange = onChange;
    this.restart();
  }

  ask(kind, given = {}) {
    return new Promise((resolve, reject) => {
      if (this.state === "failed") return reject(new Dropped());
      this.#queue.push({ message: JSON.stringify([kind, given]), resolve, reject });
      this.#next();
    });
  }

  get busyMilliseconds() {
    return this.#sent ? performance.now() - this.#sent.since : 0;
  }

  restart(why) {
    this.#drop();
    this.life += 1;
    const began = performance.now();
    // A worker that comes from a blob is bound by the page's Content-Security-Policy.
    const code = `import ${JSON.stringify(new URL("worker.js", import.meta.url).href)}`;
    this.#set("loading", why);
    try {
      this.#worker = new Worker(URL.createObjectURL(new Blob([code], { type: "text/javascript" })), { type: "module" });
    } catch (error) {
      return this.#fail(error.message);
    }
    this.#worker.onerror = (event) => this.#fail(event.message || "its script did not load");
    this.#worker.onmessage = ({ data }) => {
      if (data.isReady) this.loadMilliseconds = performance.now() - began;
      this.#receive(data);
    };
  }

  #receive({ failure, crash, refusal, value }) {
    if (failure) return this.#fail(failure);
    if (crash) return this.restart(`Python failed, and was started again: ${crash}`);
    if (refusal) this.#sent.reject(new Refusal(refusal));
    else this.#sent?.resolve(value);
    this.#settle();
    this.#set("idle");
    this.#next();
  }

  #next() {
    if (this.#sent || this.state === "loading" || !this.#queue.length) return;
    this.#sent = { ...this.#queue.shift(), since: performance.now() };
    this.#worker.postMessage(this.#sent.message);
    document.body.dataset.asking = true;
    const tooLong = "That is more work than a browser should do. Download the world, and use `qldsl run`.";
    this.#timers = [
      setTimeout(() => this.#set("busy"), BUSY_MILLISECONDS),
      setTimeout(() => this.restart(tooLong), LONGEST_MILLISECONDS),
    ];
  }

  #settle() {
    this.#timers.forEach(clearTimeout);
    this.#sent = null;
    document.body.dataset.asking = false;
  }

  #drop() {
    if (this.#worker) this.#worker.onmessage = this.#worker.onerror = null;
    this.#worker?.terminate();
    for (const request of [this.#sent, ...this.#queue.splice(0)]) request?.reject(new Dropped());
    this.#settle();
  }

  #fail(why) {
    this.#drop();
    this.#set("failed", why);
  }

  #set(state, why) {
    if (state !== this.state || why) this.#onChange((this.state = state), why);
  }
}
