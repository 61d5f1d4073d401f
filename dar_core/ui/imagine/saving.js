// The Save menu. Each file is made from what the page holds, so it is what is on screen.

/** @import { FileMessage } from "../shared/messages.d.ts" */
/** @import { Status } from "../shared/status.js" */
/** @import { Viewer } from "./viewer.js" */
import { ask, Refusal } from "../shared/calls.js";
import { find, findAll, saveMenu } from "../shared/dom.js";
import { imagineFigures, offerFigures } from "../shared/figures.js";
import { unstacked } from "../shared/grid.js";
import { store } from "../shared/state.js";
import { save } from "../shared/tasks.js";
import { shownRun } from "./runs.js";

/** @param {string} name @param {Viewer} viewer @returns {(signal: AbortSignal) => Promise<FileMessage>} */
function writer(name, { run, sample }) {
  const { map, target, settings } = store.state;
  const { seen, result, timeline, frames = [] } = run ?? {};
  return async (signal) => {
    if (name.startsWith("map")) return ask("imagine/save_map", { name, sheet: map.sheet }, signal);
    if (name === "settings.json") return ask("imagine/save_settings", { sheet: map.sheet, target, settings }, signal);
    if (name === "denoising.gif" && seen && timeline) {
      const own = frames.map((frame) => ({
        ...frame,
        noisy: unstacked(frame.noisy, sample),
        x0: unstacked(frame.x0, sample),
      }));
      return ask("imagine/save_animation", { seen, timeline, frames: own }, signal);
    }
    if (!seen || !result) throw new Refusal("There is no result to save yet.");
    const sheet = { ...seen, seen: result.samples[sample], position: result.position };
    return ask("imagine/save_map", { name, sheet }, signal);
  };
}

/** @param {Viewer} viewer @param {Status} status */
function offerPictures({ run, sample, pane }, status) {
  const { glance, map } = store.state;
  if (!run) return;
  const effect = run.effect?.samples[sample];
  const caption = effect ? `${run.effect?.cause}. ${effect.text}` : run.result?.explanation;
  const shown = { run: glance ? { ...run, result: null } : run, sample, truth: map.sheet.truth, pane };
  offerFigures(status, imagineFigures(shown), caption);
}

/** @param {HTMLElement} root @param {Viewer} viewer @param {Status} status */
export function mountSaving(root, viewer, status) {
  saveMenu(root, (name) => {
    if (name === "figure") offerPictures(viewer, status);
    else if (name !== "settings.json" || status.accepts(root)) save(status, writer(name, viewer));
  });
  store.watch(["run", "glance"], (state) => {
    const shown = shownRun(state);
    for (const each of findAll(root, "button", "[data-needs-result]")) each.disabled = !shown?.result?.samples.length;
    find(root, "button", "[data-save=figure]").disabled = !shown;
    find(root, "button", "[data-save$=gif]").disabled = !shown?.frames.length;
  });
}
