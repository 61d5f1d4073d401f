// The result follows its inputs with no button: a glance at once, and then, after a rest, the samples.

/** @import { Inputs, MapInUse } from "../shared/shapes.d.ts" */
/** @import { Status } from "../shared/status.js" */
import { ask } from "../shared/calls.js";
import { extentOf } from "../shared/grid.js";
import { unpack } from "../shared/packing.js";
import { INPUTS, inputsOf, requestOf, staleness, store } from "../shared/state.js";
import { Task } from "../shared/tasks.js";
import { lastRun, newRun, startRun } from "./runs.js";

const REST_MS = { painting: 700, other: 250 }; // long enough for the next stroke, or the next digit

/** Whether the belief and the goal would be the same at a glance. @type {(a: Inputs | undefined, b: Inputs) => boolean} */
const alike = (a, b) =>
  Boolean(a && !staleness(a, b, ["map", "target", "matrix"]) && a.settings.radius_m === b.settings.radius_m);

export class Live {
  /** The map as it would be if the stroke in progress ended now. @type {(() => MapInUse) | null} */
  #sketch = null;
  /** What the glance on its way is for. @type {Inputs | undefined} */
  #asked;
  #pressed = false;
  #restMs = REST_MS.other;
  #resting = new Task(() => {});

  /** @param {HTMLElement} root @param {Status} status @param {() => void} stopRun */
  constructor(root, status, stopRun) {
    this.stopRun = stopRun;
    this.task = new Task((refusal) => {
      store.set({ glance: null });
      status.refuse(refusal);
    });
    let before = store.state;
    if (before.map.id && !before.run && !before.map.fromFile && extentOf(before.map.sheet.seen))
      store.set({ due: true });
    store.watch([...INPUTS, "run", "tab"], (state) => {
      const { run, map, tab } = state;
      if (run?.status === "running" && run.id !== before.run?.id) store.set({ due: false });
      else if (map.loadId !== before.map.loadId) store.set({ due: tab !== "imagine" || Boolean(run) });
      else if (staleness(before, state)) store.set({ due: true });
      if (staleness(before, state)) this.#restMs = state.map === before.map ? REST_MS.other : REST_MS.painting;
      before = state;
      this.#follow();
    });
    root.addEventListener("pointerdown", ({ target }) => {
      this.#pressed = /** @type {Element} */ (target).matches("[type=range], canvas");
      this.#redraw();
    });
    for (const letGo of ["pointerup", "pointercancel"])
      addEventListener(letGo, () => {
        this.#pressed = false;
        this.#redraw();
      });
  }

  /** Follow a stroke that has not ended. With null, it has. @param {(() => MapInUse) | null} sketch */
  sketch(sketch) {
    this.#sketch = sketch;
    this.#follow();
  }

  stop() {
    store.set({ due: false });
    this.#resting.stop();
    this.stopRun();
  }

  #follow() {
    this.#glance();
    this.#redraw();
  }

  /** One glance at a time. In mid-stroke the next waits for it; otherwise the next takes its place. */
  #glance() {
    const { state } = store;
    if (state.tab !== "imagine" || (this.#sketch && this.task.running)) return;
    const inputs = { ...inputsOf(state), map: this.#sketch?.() ?? state.map };
    const running = state.run?.status === "running" ? state.run : null;
    if (running && !running.asked && staleness(running.inputs, inputs)) {
      store.set({ due: true });
      return this.stopRun();
    }
    if ((running && !running.quiet) || alike(lastRun(state)?.inputs, inputs) || !extentOf(inputs.map.sheet.seen)) {
      this.task.stop();
      return store.set({ glance: null });
    }
    if (state.glance && state.glance.inputs.map.loadId !== inputs.map.loadId) store.set({ glance: null });
    if (alike(state.glance?.inputs, inputs)) return this.task.stop();
    if (this.task.running && alike(this.#asked, inputs)) return;
    this.#asked = inputs;
    if (this.#sketch) store.set({ due: true });
    const work = this.task.run(async (signal) => {
      const { result } = await unpack(await ask("imagine/glance", requestOf(inputs), signal));
      signal.throwIfAborted();
      store.set({
        glance: { ...newRun(store.state), inputs, before: null, status: "done", seen: inputs.map.sheet, result },
      });
    });
    work.then((answered) => answered && this.#sketch && this.#glance());
  }

  /** A run that the user asked for is left to finish. */
  #redraw() {
    const { state } = store;
    const [run, held] = [state.run, this.#pressed || this.#sketch || state.tab !== "imagine"];
    if (run?.status === "done" && !staleness(run.inputs, state) && !this.#sketch) store.set({ due: false });
    if (!store.state.due || held || (run?.status === "running" && run.asked)) return this.#resting.stop();
    this.#resting.run(async (signal) => {
      await new Promise((resolve) => setTimeout(resolve, this.#restMs));
      await this.task.finished;
      signal.throwIfAborted();
      startRun({ quiet: true });
    });
  }
}
