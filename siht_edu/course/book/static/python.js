// Python for the page: loaded at the first check, and started afresh after it had to be stopped.
"use strict";

const sihtPythonFiles = {}; // filled by the scripts in _python/

class Python {
  static SECONDS = 15; // for one step; a phone is several times slower than a laptop

  constructor(scripts) {
    this.missing = new Set(scripts);
    this.queue = Promise.resolve();
    this.lost = {}; // the steps that cost a worker, and how: see marking.py
  }

  // Resolves to {verdicts} on the notebook's answers, or on `only` some; or else to {problem}.
  // `say` hears what is going on meanwhile.
  check(notebook, only, say = () => {}) {
    say("Waiting for another check…");
    this.queue = this.queue
      .then(async () => {
        let verdicts;
        while (!verdicts) verdicts = await this.attempt({ notebook, only, lost: this.lost }, say);
        return { verdicts };
      })
      .catch((error) => ({ problem: error.message }));
    return this.queue;
  }

  // Resolves to the verdicts; or to nothing, once it has added a step to those that are lost.
  async attempt(request, say) {
    if (!this.worker) {
      say(this.missing.size ? "Loading Python (about 12 MB, once)…" : "Starting Python…");
      await Promise.all([...this.missing].map((address) => this.load(address)));
      const code = encodeURIComponent(`(${pythonWorker})()`);
      this.worker = new Worker(`data:text/javascript,${code}`, { type: "module" });
      request.start = { packed: sihtPythonFiles, maxTouchPoints: navigator.maxTouchPoints };
    }
    return new Promise((resolve, reject) => {
      let step, timer;
      const end = (failure, why) => {
        clearTimeout(timer);
        this.worker.onmessage = this.worker.onerror = null;
        this.worker.terminate();
        this.worker = null;
        if (!step) return reject(Error(`Python stopped in this browser (${why}).`));
        this.lost[step] = failure;
        resolve();
      };
      this.worker.onerror = (error) => end("died", error.message ?? "it could not start");
      this.worker.onmessage = ({ data }) => {
        clearTimeout(timer);
        if (data.verdicts) return resolve(data.verdicts);
        if ("failure" in data) return end("died", data.failure);
        if (step === undefined) say("Checking…");
        step = data.step;
        if (step) timer = setTimeout(end, 1000 * Python.SECONDS, "time");
      };
      this.worker.postMessage(request);
    });
  }

  load(address) {
    return new Promise((resolve, reject) => {
      const script = Object.assign(document.createElement("script"), { src: address });
      script.onload = () => resolve(this.missing.delete(address));
      script.onerror = () => reject(Error("Python could not be loaded. Check your connection."));
      document.head.append(script);
    });
  }
}
