// Keeps every text that the visitor has written or opened. A tab never writes over what it did not write itself.

import { checked } from "./link.js";

const [DRAFT, TAB] = ["qldsl:draft:", "qldsl:tab"];
// Those that the browser would not store, which last only as long as the page.
const unstored = new Map();
let [id, written] = [null, null];

// A browser may refuse any use of storage, even a look.
function attempt(use) {
  try {
    return use();
  } catch {
    return undefined;
  }
}

const stored = (key) => unstored.get(key) ?? attempt(() => localStorage.getItem(key));

export function drafts() {
  const keys = new Set([...(attempt(() => Object.keys(localStorage)) ?? []), ...unstored.keys()]);
  return [...keys]
    .filter((key) => key.startsWith(DRAFT))
    .flatMap(
      (key) =>
        attempt(() => ({ key, time: JSON.parse(stored(key)).time, page: checked(JSON.parse(stored(key))) })) ?? [],
    )
    .sort((a, b) => b.time - a.time);
}

// The tab turns to another text, which becomes a draft once it is kept.
export function turnTo(page) {
  id = written = null;
  note(page);
}

// Says whether the browser stored it.
export function keep(page) {
  if (!id || stored(id) !== written) id = DRAFT + crypto.getRandomValues(new Uint32Array(2)).join("-");
  written = JSON.stringify({ ...page, time: Date.now() });
  const isStored = attempt(() => (localStorage.setItem(id, written), true)) ?? false;
  if (isStored) unstored.delete(id);
  else unstored.set(id, written);
  note(page);
  return isStored;
}

export function forget(key) {
  unstored.delete(key);
  attempt(() => localStorage.removeItem(key));
}

export const isInHand = () => id !== null;
export const isAtRisk = () => unstored.size > 0;

// What this tab showed before a reload; or in a new tab, the latest draft.
export function lastPage() {
  const tab = attempt(() => JSON.parse(sessionStorage.getItem(TAB)));
  const page = attempt(() => checked(tab.page));
  return page ? { page, resume: () => (({ id, written } = tab), note(page)) } : drafts()[0];
}

function note(page) {
  if (!attempt(() => (sessionStorage.setItem(TAB, JSON.stringify({ page, id, written })), true))) {
    attempt(() => sessionStorage.removeItem(TAB)); // an older text must not come back
  }
}
