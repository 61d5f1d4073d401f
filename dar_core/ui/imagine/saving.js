// The Save menu. Each file is made from what the page holds, so it is what is on screen.

/** @import { FileMessage } from "../shared/messages.d.ts" */
/** @import { Status } from "../shared/status.js" */
/** @import { Viewer } from "./viewer.js" */
import { ask, Refusal } from "../shared/calls.js";
import { find, findAll, saveMenu } from "../shared/dom.js";
import { unstacked } from "../shared/grid.js";
import { store } from "../shared/state.js";
import { save } from "../shared/tasks.js";
import { shownRun } from "./runs.js";

/** @param {string} name @param {Viewer} viewer @returns {(signal: AbortSignal) => Promise<FileMessage>} */
function writer(name, { run, sample }) {
  const { map, target, settings, imagineView } = store.state;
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
    if (name !== "picture.png")
      return ask(
        "imagine/save_map",
        { name, sheet: { ...seen, seen: result.samples[sample], position: result.position } },
        signal,
      );
    const layers = Object.keys(imagineView.layers).filter((layer) => imagineView.layers[layer]);
    return ask(
      "imagine/save_picture",
      { seen, result: { ...result, samples: [result.samples[sample]] }, layers },
      signal,
    );
  };
}

/** @param {HTMLElement} root @param {Viewer} viewer @param {Status} status */
export function mountSaving(root, viewer, status) {
  saveMenu(root, (name) => (name !== "settings.json" || status.accepts(root)) && save(status, writer(name, viewer)));
  store.watch(["run", "glance"], (state) => {
    for (const each of findAll(root, "button", "[data-needs-result]"))
      each.disabled = !shownRun(state)?.result || Boolean(state.glance && each.dataset.save?.startsWith("imagined"));
    find(root, "button", "[data-save$=gif]").disabled = !shownRun(state)?.frames.length;
  });
}
