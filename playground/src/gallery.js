// The dialog of worlds: the visitor's own, and the gallery's.

import { $, element, toast, worded } from "./dom.js";
import { drafts, forget } from "./drafts.js";

const at = (name) => new URL(`gallery/${name}`, import.meta.url);
const BLANK = {
  name: "untitled.world",
  text: "map {\n  S . . . . .\n  . . . . . .\n  . . . . . .\n  . . . . . G\n}\n",
  files: {},
};

async function fetched(name) {
  const response = await fetch(at(name)).catch(() => null);
  if (!response?.ok) throw new Error("That world could not be fetched from the gallery.");
  return response.json();
}

// A world with its colours and its first frame, which need no Python.
export const example = (name) => fetched(`${encodeURIComponent(name)}.json`);

export function listen(open) {
  const choose = (view) => {
    $("worlds").close();
    open(view);
  };
  $("browse").onclick = () => {
    showDrafts(choose);
    $("worlds").showModal();
    if (!$("gallery").children.length) showGallery(choose).catch((error) => toast(error.message));
  };
  $("blank").onclick = () => choose({ page: BLANK });
  $("worlds").onclick = ({ target }) => (target === $("worlds") || target.id === "close") && $("worlds").close();
}

async function showGallery(choose) {
  const cards = (await fetched("index.json")).map(({ name, about, hasPicture }) => {
    const image = hasPicture
      ? element("img", { loading: "lazy", alt: "", src: at(`${name}.svg`) })
      : element("em", {}, "Large, and slow in a browser");
    const words = [element("strong", {}, name), element("span", {}, ...worded(about))];
    return element("button", { value: name, onclick: () => choose(example(name)) }, image, ...words);
  });
  $("gallery").replaceChildren(...cards);
}

function showDrafts(choose) {
  const items = drafts().map(({ key, time, page }) => {
    const when = new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    const parts = [
      element("strong", {}, page.name),
      element("span", {}, when),
      element("pre", {}, page.text.slice(0, 600)),
    ];
    const remove = () => confirm(`Delete your ${page.name} of ${when}?`) && (forget(key), showDrafts(choose));
    return element(
      "li",
      {},
      element("button", { className: "draft", onclick: () => choose({ page }) }, ...parts),
      element("button", { className: "delete", ariaLabel: `Delete ${page.name}`, onclick: remove }, "×"),
    );
  });
  $("drafts").replaceChildren(...items);
  $("yours").hidden = !items.length;
}
