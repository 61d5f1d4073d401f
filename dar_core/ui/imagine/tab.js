// The Imagine tab: the editor and the viewer, side by side under one viewport.

import { bindHistory, button, find, onClicks } from "../shared/dom.js";
import { boxOf, extentOf, joined, union, widened } from "../shared/grid.js";
import { INPUTS, mapHistory, staleness, store } from "../shared/state.js";
import { Status } from "../shared/status.js";
import { Viewport } from "../shared/viewport.js";
import { mountControls } from "./controls.js";
import { mountDollhouse } from "./dollhouse.js";
import { Editor } from "./editor.js";
import { Live } from "./live.js";
import { Loader } from "./loader.js";
import { describe, followRuns, isComing, lastRun, shownRun, startRun } from "./runs.js";
import { mountSaving } from "./saving.js";
import { imaginedExtent, Viewer } from "./viewer.js";

const [MARGIN_M, ROOM_TO_PAINT_M, ZOOM_STEP] = [0.6, 3, 1.4];

/** The box round all that is on show. */
function contents() {
  const { seen, truth, cellM } = store.state.map.sheet;
  const [known, imagined] = [extentOf(seen), imaginedExtent(lastRun(store.state)?.result)];
  const home = truth && store.state.imagineView.layers.truth ? extentOf(truth) : null;
  const box = union([known && widened(known, imagined || truth ? 0 : ROOM_TO_PAINT_M / cellM), home, imagined]);
  return widened(box ?? boxOf(seen), MARGIN_M / cellM);
}

/** Fit each new map, and make room for each result, unless the user has moved the view or is painting on it. @param {Viewport} viewport */
function keepInView(viewport) {
  let [loadId, mapId, result] = /** @type {unknown[]} */ ([null, null, null]);
  store.watch(["map", "run"], (state) => {
    const latest = lastRun(state)?.result;
    const painting = state.run?.quiet && state.pen.tool !== "walk" && mapId !== state.map.id;
    if (loadId !== state.map.loadId) viewport.fit(contents(), state.map.sheet.cellM);
    else if (latest && latest !== result && !viewport.steered && !painting)
      viewport.fit(joined(contents(), result ? viewport.box : null));
    if (latest !== result && latest) mapId = state.map.id;
    [loadId, result] = [state.map.loadId, latest ?? (loadId === state.map.loadId ? result : null)];
  });
}

/** @param {HTMLElement} root */
export function mount(root) {
  const status = new Status(find(root, "p", ".dar-status"), describe, {
    shows: ["run", "glance", "due"],
    causes: INPUTS,
  });
  const live = new Live(root, status, followRuns(status));
  const [viewport, loader] = [new Viewport(), new Loader(root, status)];
  new Editor(find(root, "section", ".dar-editor"), viewport, status, {
    walk: (to) => loader.walk(to),
    sketch: (map) => live.sketch(map),
  });
  mountSaving(root, new Viewer(find(root, "section", ".dar-viewer"), viewport), status);
  mountDollhouse(root, status);
  mountControls(root, status);
  bindHistory(root, mapHistory);
  keepInView(viewport);
  let wanted = false; // Imagine has been pressed, and waits for a map that is on its way

  async function run() {
    wanted = true;
    button(root, "stop").disabled = false;
    const loaded = !loader.task.running || (await loader.task.finished);
    button(root, "stop").disabled = store.state.run?.status !== "running";
    if (!wanted || !loaded || !status.accepts(root)) return;
    loader.bar.hidden = true;
    startRun({ asked: true });
  }

  onClicks(root, {
    run,
    accept: run,
    stop() {
      wanted = false;
      loader.task.stop();
      loader.showName();
      live.stop();
    },
    fit: () => viewport.fit(contents()),
    closer: () => viewport.steer(ZOOM_STEP),
    farther: () => viewport.steer(1 / ZOOM_STEP),
  });
  store.watch(["run", "glance", "due", ...INPUTS], (state) => {
    const shown = shownRun(state);
    const behind = shown && staleness(shown.inputs, state, state.glance ? ["map", "target", "matrix"] : INPUTS);
    root.dataset.state = state.run?.status ?? "idle";
    root.dataset.shown = behind ? "behind" : state.glance ? "glance" : "run";
    button(root, "stop").disabled = state.run?.status !== "running";
    find(root, "span", ".dar-stale").hidden =
      !behind || (isComing(state) && !(state.run?.asked && state.run.status === "running"));
  });
}
