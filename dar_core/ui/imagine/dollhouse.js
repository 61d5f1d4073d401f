// The chosen sample in three dimensions, laid over the viewer's map.

/** @import { Status } from "../shared/status.js" */
import { ask } from "../shared/calls.js";
import { button, find, press } from "../shared/dom.js";
import { Plot } from "../shared/plot.js";
import { store } from "../shared/state.js";
import { Task } from "../shared/tasks.js";
import { chosenSample, lastRun } from "./runs.js";

/** It follows finished runs only, and keeps its angle from one to the next. @param {HTMLElement} root @param {Status} status */
export function mountDollhouse(root, status) {
  const [toggle, element] = [button(root, "dollhouse"), find(root, "div", ".dar-dollhouse")];
  const plot = new Plot(element);
  const task = new Task((refusal) => {
    open(false);
    status.refuse(refusal);
  });
  /** @type {unknown} */
  let shown = null;

  /** @param {boolean} wanted */
  function open(wanted) {
    element.hidden = !wanted;
    press(toggle, wanted);
    shown = null;
    task.stop();
    plot.show(null);
    refresh();
  }

  function refresh() {
    const { seen, result } = lastRun(store.state) ?? {};
    const sample = result?.samples[chosenSample(store.state)] ?? result?.samples[0];
    toggle.disabled = !sample && element.hidden !== false;
    if (element.hidden || sample === shown) return;
    if (!seen || !sample) return store.state.run?.status === "running" ? undefined : open(false);
    shown = sample;
    element.ariaBusy = "true";
    task.run(async (signal) => {
      plot.show((await ask("imagine/dollhouse", { seen, sample }, signal)).figure);
      element.ariaBusy = "false";
    });
  }

  toggle.onclick = () => open(element.hidden !== false);
  store.watch(["run", "imagineView"], refresh);
}
