// Opening files, downloading them, and copying a link.

import { $, element, toast } from "./dom.js";
import { fragmentOf, toBase64 } from "./link.js";

const MOST_BYTES = 1_000_000;
const TYPES = { world: "text/plain", svg: "image/svg+xml", dot: "text/vnd.graphviz", csv: "text/csv" };

// `open` gets each file in Base64, by name. `rendered` promises the result in a format.
export function listen({ page, open, rendered, guard }) {
  const read = async (files) => {
    if (files.reduce((sum, { size }) => sum + size, 0) > MOST_BYTES) {
      return toast("The playground opens up to 1 MB at once. For more, use `qldsl run`.");
    }
    const entry = async (file) => [file.name, toBase64(new Uint8Array(await file.arrayBuffer()))];
    if (files.length) await open(Object.fromEntries(await Promise.all(files.map(entry))));
  };
  $("open").onclick = () => $("file").click();
  $("file").onchange = () => guard(() => read([...$("file").files]).finally(() => ($("file").value = "")));
  const onDrag = (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.type === "drop") guard(() => read([...event.dataTransfer.files]));
  };
  for (const type of ["dragover", "drop"]) addEventListener(type, onDrag, { capture: true });

  $("formats").onclick = ({ target }) => {
    const format = target.closest("button")?.value;
    if (!format) return;
    $("download").open = false;
    const name = `${page().name.replace(/\.world$/i, "")}.${format}`;
    guard(async () => save(name, format === "world" ? page().text : await rendered(format), TYPES[format]));
  };
  addEventListener("click", ({ target }) => !$("download").contains(target) && ($("download").open = false));
  addEventListener("keydown", ({ key }) => key === "Escape" && ($("download").open = false));
  $("share").onclick = () => guard(() => share(page()));
}

function save(name, text, type) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function share(page) {
  history.replaceState(null, "", await fragmentOf(page));
  try {
    await navigator.clipboard.writeText(location.href);
    toast("Link copied. It holds the whole world.");
  } catch {
    toast("The link is in the address bar. It holds the whole world.");
  }
}
