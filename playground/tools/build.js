// Writes dist/, and a copy in the manual. All but index.html is in a folder that is named after its content.

import { createHash } from "node:crypto";
import { cpSync, mkdirSync, readFileSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { brotliCompressSync, constants, gzipSync } from "node:zlib";
import { instance } from "@viz-js/viz";
import { build } from "esbuild";
import { loadPyodide } from "pyodide";
import { layOutWith } from "../src/layout.js";
import { wheels } from "./wheels.js";

process.chdir(dirname(dirname(fileURLToPath(import.meta.url))));
const [CACHE, STAGED, MANUAL] = [".cache", ".cache/assets", "../docs/play"];
const read = (path) => readFileSync(path, "utf8");
const filesIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .map((name) => join(folder, name))
    .filter((path) => statSync(path).isFile())
    .sort();

// Runs a visit in the page's own Python, and packs what that used.
async function packPython() {
  const pyodide = await loadPyodide();
  for (const wheel of wheels(CACHE)) {
    pyodide.unpackArchive(new Uint8Array(readFileSync(wheel)), "zip", { extractDir: pyodide._api.sitePackages });
  }
  pyodide.mountNodeFS("/tools", resolve("tools"));
  pyodide.mountNodeFS("/out", resolve(STAGED));
  pyodide.runPython("import sys; sys.dont_write_bytecode = True; sys.path.append('/tools')");
  pyodide.pyimport("slim").networkx();
  const rehearsal = pyodide.pyimport("rehearse").Rehearsal(layOutWith(await instance()));
  rehearsal.usual_visit();
  pyodide.pyimport("pack").everything();
  rehearsal.write_gallery();
}

async function bundle() {
  const { metafile } = await build({
    entryPoints: ["src/main.js", "src/worker.js", "src/style.css"],
    outdir: STAGED,
    bundle: true,
    minify: true,
    format: "esm",
    target: "es2022",
    charset: "utf8",
    loader: { ".py": "text" },
    external: ["node:*", "ws"],
    metafile: true,
    logLevel: "error",
  });
  for (const name of ["pyodide.asm.mjs", "pyodide.asm.wasm"])
    cpSync(`node_modules/pyodide/${name}`, join(STAGED, name));
  const { info } = JSON.parse(read("node_modules/pyodide/pyodide-lock.json"));
  writeFileSync(join(STAGED, "pyodide-lock.json"), JSON.stringify({ info, packages: {} }));
  const folders = Object.keys(metafile.inputs).flatMap(
    (path) => path.match(/^node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? [],
  );
  writeFileSync(join(STAGED, "licences.txt"), [...new Set(folders)].map(licence).join(""), { flag: "a" });
}

function licence(folder) {
  const { name, version, license, homepage = "" } = JSON.parse(read(join(folder, "package.json")));
  const texts = readdirSync(folder).filter((file) => /^licen[cs]e/i.test(file));
  return `==== ${name} ${version} (${license}) ${homepage}\n\n${texts.map((file) => read(join(folder, file))).join("\n")}\n`;
}

function assemble() {
  const hash = createHash("sha256");
  for (const path of filesIn(STAGED)) hash.update(readFileSync(path));
  const assets = `assets-${hash.digest("hex").slice(0, 10)}`;
  const first = read(join(STAGED, "gallery/house.json")).replaceAll("<", "\\u003c");
  for (const folder of ["dist", MANUAL]) rmSync(folder, { recursive: true, force: true });
  mkdirSync("dist");
  renameSync(STAGED, join("dist", assets));
  writeFileSync(
    "dist/index.html",
    read("src/index.html")
      .replaceAll("{{assets}}", assets)
      .replace("{{first}}", () => first),
  );
  cpSync("dist", MANUAL, { recursive: true });
}

// For `npm start`, and for any host that serves such files.
function compress() {
  for (const path of filesIn("dist").filter((each) => !each.endsWith(".zip"))) {
    const data = readFileSync(path);
    const params = { [constants.BROTLI_PARAM_QUALITY]: 9, [constants.BROTLI_PARAM_LGWIN]: 24 };
    writeFileSync(`${path}.gz`, gzipSync(data, { level: 9 }));
    writeFileSync(`${path}.br`, brotliCompressSync(data, { params }));
  }
}

try {
  rmSync(STAGED, { recursive: true, force: true });
  mkdirSync(STAGED, { recursive: true });
  await packPython();
  await bundle();
  assemble();
  compress();
  console.log("Built dist/, which `npm start` serves.");
} catch (error) {
  console.error(error.message);
  process.exit(1);
}
