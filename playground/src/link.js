// A world in an address's fragment: JSON, compressed by zlib, in Base64 for URLs. `embed/links.py` writes the same.

const MOST_BYTES = 2_000_000;
const PREFIX = "#world=";

export function toBase64(bytes) {
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}

export async function fragmentOf(page) {
  const json = new Blob([JSON.stringify(page)]);
  if (json.size > MOST_BYTES) throw new RangeError("This world is too large for a link. Download it instead.");
  const packed = await new Response(json.stream().pipeThrough(new CompressionStream("deflate"))).arrayBuffer();
  return PREFIX + toBase64(new Uint8Array(packed)).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

export const holdsWorld = (fragment) => fragment.startsWith(PREFIX);

export async function pageIn(fragment) {
  try {
    const base64 = decodeURIComponent(fragment.slice(PREFIX.length)).replaceAll("-", "+").replaceAll("_", "/");
    const packed = new Blob([Uint8Array.from(atob(base64), (character) => character.charCodeAt(0))]);
    return checked(JSON.parse(await bounded(packed.stream().pipeThrough(new DecompressionStream("deflate")))));
  } catch (error) {
    throw new Error(
      error instanceof RangeError
        ? "This link holds more than 2 MB, so it was not opened."
        : "This link is damaged, so it was not opened. It may have been cut short: ask for it again.",
    );
  }
}

async function bounded(stream) {
  let size = 0;
  const transform = (part, onward) => {
    if ((size += part.length) > MOST_BYTES) throw new RangeError();
    onward.enqueue(part);
  };
  const [reader, parts] = [stream.pipeThrough(new TransformStream({ transform })).getReader(), []];
  for (let read; !(read = await reader.read()).done;) parts.push(read.value);
  return new Blob(parts).text();
}

// Only these fields, and only text in them.
export function checked({ name = "world.world", text, files = {}, pick = null }) {
  const { learner = null, method = null, settings = {} } = pick ?? {};
  const texts = [name, text, learner ?? "", method ?? "", ...Object.values(files), ...Object.values(settings)];
  if (texts.some((each) => typeof each !== "string")) throw new TypeError();
  return {
    name: name.replace(/[\0-\x1f/\\]/g, "_").slice(-100),
    text: text.replace(/^\ufeff/, "").replace(/\r\n?/g, "\n"),
    files: { ...files },
    pick: pick && { learner, method, settings: { ...settings } },
  };
}
