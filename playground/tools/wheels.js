// Our own wheel, and those that it needs in a browser.

import { execFileSync, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";

const TARGET = ["--python-version", "3.14", "--platform", "pyemscripten_2026_0_wasm32", "--only-binary=:all:"];
const IS_FIT = "import sys, pip; sys.exit(sys.version_info < (3, 11))";

export function wheels(cache) {
  const python = [process.env.PYTHON, "python3", "python", "py"].find(
    (name) => name && spawnSync(name, ["-c", IS_FIT]).status === 0,
  );
  if (!python) throw new Error("The build needs Python 3.11 or later, with pip. PYTHON may name it.");
  const pip = (...words) =>
    execFileSync(python, ["-m", "pip", ...words, "--quiet", "--no-deps", "--disable-pip-version-check"], {
      stdio: "inherit",
    });
  const wanted = createHash("sha256").update(readFileSync("requirements.txt")).update(TARGET.join()).digest("hex");
  const [theirs, ours] = [join(cache, wanted.slice(0, 12)), join(cache, "ours")];
  rmSync(ours, { recursive: true, force: true });
  if (!existsSync(theirs)) {
    pip("download", ...TARGET, "--requirement", "requirements.txt", "--dest", ours);
    renameSync(ours, theirs);
  }
  pip("wheel", "..", "--wheel-dir", ours);
  return [theirs, ours].flatMap((folder) => readdirSync(folder).map((name) => join(folder, name)));
}
