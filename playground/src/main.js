// Wires the page together, and picks the world to begin with.

import { $, banner, toast } from "./dom.js";
import * as drafts from "./drafts.js";
import * as files from "./files.js";
import * as gallery from "./gallery.js";
import { checked, holdsWorld, pageIn } from "./link.js";
import * as pointing from "./pointing.js";
import { Workbench } from "./workbench.js";

const bench = new Workbench();
const house = JSON.parse($("first").textContent);
let openings = 0;

// A view may take a while to come, and a later one wins. Says whether it was opened.
async function open(coming, keepsAddress = false) {
  const turn = ++openings;
  try {
    const view = await coming;
    if (turn !== openings) return true;
    if (!keepsAddress) history.replaceState(null, "", location.pathname + location.search);
    if (drafts.isInHand()) toast(`Your ${bench.page.name} is kept, under Worlds.`);
    bench.open(view);
    return true;
  } catch (error) {
    if (!bench.page.name) resume();
    banner(error.message);
    return false;
  }
}

function follow() {
  const [fragment, name] = [location.hash, location.hash.match(/^#example=([\w-]+)$/)?.[1]];
  if (name) return open(gallery.example(name), true);
  return (
    holdsWorld(fragment) &&
    open(
      pageIn(fragment).then((page) => ({ page })),
      true,
    )
  );
}

function resume() {
  const last = drafts.lastPage() ?? house;
  bench.open(last.page.text === house.page.text && last.page.name === house.page.name ? { ...last, ...house } : last);
}

async function openFiles(given) {
  const found = await bench.python.ask("open", { files: given });
  if (found.text === undefined) return bench.attach(found.files);
  if (await open({ page: checked(found) })) bench.keep();
}

gallery.listen(open);
pointing.listen({ walk: (choose) => bench.player.walk(choose), paint: bench.paint });
files.listen({
  page: () => ({ ...bench.page, pick: bench.player.pick }),
  open: openFiles,
  rendered: (format) => bench.ask("download", { format }),
  guard: bench.guard,
});
$("stop").onclick = () => bench.stop();
$("undo").onclick = bench.editor.undo;
$("redo").onclick = bench.editor.redo;
$("banner-close").onclick = () => banner();
$("present").onclick = () => ($("present").ariaPressed = document.body.classList.toggle("presenting"));
$("theme").onclick = () => {
  const root = document.documentElement;
  const isDark = getComputedStyle(root).colorScheme === "dark";
  root.dataset.theme = isDark ? "light" : "dark";
};
addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !event.defaultPrevented && !$("stop").disabled) bench.stop();
  const isUndo = (event.ctrlKey || event.metaKey) && event.key.toLowerCase() === "z";
  if (!isUndo || !event.target.matches("#picture, [type=range], [type=radio], button")) return;
  event.preventDefault();
  (event.shiftKey ? bench.editor.redo : bench.editor.undo)();
});
addEventListener("hashchange", follow);
addEventListener("beforeunload", (event) => drafts.isAtRisk() && event.preventDefault());
if (!follow()) resume();
