// Runs Python. Each message is a request for `Session.answer`, and gets one reply.

import { instance } from "@viz-js/viz";
import { loadPyodide } from "pyodide";
import boot from "./boot.py";
import { layOutWith } from "./layout.js";

const at = (name) => new URL(name, import.meta.url).href;

async function bytesOf(name) {
  const response = await fetch(at(name));
  if (!response.ok) throw new Error(`${name} could not be fetched (${response.status})`);
  return response.arrayBuffer();
}

// An import cannot wait for a promise.
function bytesNow(name) {
  const request = new XMLHttpRequest();
  request.open("GET", at(name), false);
  request.responseType = "arraybuffer";
  request.send();
  if (request.status !== 200) throw new Error(`${name} could not be fetched (${request.status})`);
  return request.response;
}

async function start() {
  const [pyodide, packages, viz] = await Promise.all([
    loadPyodide({ indexURL: at("."), stdLibURL: at("standard.zip") }),
    bytesOf("packages.zip"),
    instance(),
  ]);
  const unpack = (data, extractDir) => pyodide.unpackArchive(data, "zip", { extractDir });
  unpack(packages, "/");
  pyodide.runPython(boot);
  return pyodide.globals.get("start")((name, folder) => unpack(bytesNow(name), folder), layOutWith(viz));
}

const lastLine = (error) =>
  String(error?.message ?? error)
    .trim()
    .split("\n")
    .at(-1);
const fail = (error) => postMessage({ failure: lastLine(error) });

// Pyodide only warns if it cannot get its WebAssembly, and then never settles.
const warn = console.warn;
console.warn = (...words) =>
  /wasm instantiation failed/.test(words[0]) ? fail("its WebAssembly did not load") : warn(...words);

start().then((answer) => {
  onmessage = ({ data }) => {
    try {
      postMessage(JSON.parse(answer(data)));
    } catch (error) {
      console.error(error);
      postMessage({ crash: lastLine(error) });
    }
  };
  postMessage({ isReady: true });
}, fail);
