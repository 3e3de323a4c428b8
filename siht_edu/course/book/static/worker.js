// The worker in which Python runs. A page from disk cannot start a worker from a file, so
// python.js starts this function from its text, and sends it the files that it would fetch.
"use strict";

function pythonWorker() {
  const nativeFetch = fetch;
  let python;

  async function unpack(text) {
    const packed = await nativeFetch(`data:application/gzip;base64,${text}`);
    return new Response(packed.body.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
  }

  async function start({ packed, maxTouchPoints }) {
    // An iPad calls itself a Mac. Pyodide tells them apart by this, which only a page is given.
    navigator.maxTouchPoints ??= maxTouchPoints;
    const files = {};
    for (const name in packed) files[name] = await unpack(packed[name]);
    const text = (name) => new TextDecoder().decode(files[name]);
    const load = (name) => import(`data:text/javascript,${encodeURIComponent(text(name))}`);
    const headers = { "Content-Type": "application/wasm" };
    self.fetch = async (address) => {
      const file = files[String(address).split("/").pop()];
      return new Response(file, { headers, status: file ? 200 : 404 });
    };
    const { loadPyodide } = await load("pyodide.mjs");
    const pyodide = await loadPyodide({
      indexURL: "packed:/",
      createPyodideModule: (await load("pyodide.asm.mjs")).default,
    });
    const extractDir = pyodide.runPython("import site; site.getsitepackages()[0]");
    pyodide.unpackArchive(files["numpy.zip"], "zip", { extractDir });
    pyodide.unpackArchive(files["siht_edu.zip"], "zip", { extractDir });
    return pyodide;
  }

  self.onmessage = async ({ data }) => {
    try {
      python ??= await start(data.start);
      const { check } = python.pyimport("siht_edu.course.book.marking");
      const running = (step) => postMessage({ step });
      const verdicts = check(data.notebook, python.toPy(data.only), python.toPy(data.lost), running);
      postMessage({ verdicts: JSON.parse(verdicts) });
    } catch (error) {
      postMessage({ failure: String(error).trim().split("\n").pop() });
    }
  };
}
