// The pictures that can be saved as figures.

/** @import { Item, Panel, Picture, Surface } from "../drawing/types.d.ts" */
/** @import { Grid, Keyframe, Result, Sheet, Timeline } from "./messages.d.ts" */
/** @import { Pane } from "./pane.js" */
/** @import { Status } from "./status.js" */
import { FigureDialog } from "./figure-dialog.js";
import { drawGrid, drawSample, drawStep } from "./layers.js";
import { store } from "./state.js";

const STEPS = 6;

/** What a pane shows now, or what a function draws. @param {Pane | ((surface: Surface) => void)} source @returns {Panel} */
export function panelOf(source, title = "", cellM = store.state.map.sheet.cellM) {
  if (typeof source !== "function") return { title, cellM: source.viewport.cellM, items: source.items };
  /** @type {Item[]} */
  const items = [];
  source({ viewport: { cellM }, add: (item) => void items.push(item) });
  return { title, cellM, items };
}

/**
 * A row of x_t above a row of the predicted x_0, at the first step, and from halfway down the schedule to its end.
 * @param {{timeline: Timeline, frames: Keyframe[], seen: Grid, sample: number, cellM: number}} run @returns {Picture}
 */
function stepPanels({ frames, cellM, ...step }) {
  const columns = Math.min(STEPS, frames.length);
  const half = frames.findIndex(({ t }) => t <= frames[0].t / 2);
  const from = Math.min(Math.max(half, 1), frames.length - columns + 1);
  const at = (/** @type {number} */ index) =>
    index && from + Math.round(((index - 1) * (frames.length - 1 - from)) / Math.max(columns - 2, 1));
  const panels = [true, false].flatMap((noisy) =>
    Array.from({ length: columns }, (_, index) => frames[at(index)]).map((frame) =>
      panelOf(
        (panel) => drawStep(panel, { ...step, frame, noisy }),
        noisy ? `xₜ, t = ${frame.t}` : "Predicted x₀",
        cellM,
      ),
    ),
  );
  return { panels, columns };
}

/**
 * The pictures that can be made of a run so far, by title. `pane` shows its result.
 * @param {{run: {seen: Sheet | null, timeline: Timeline | null, frames: Keyframe[], result: Result | null}, sample: number, truth: Grid | null, pane: Pane}} shown
 * @returns {Record<string, () => Picture>}
 */
export function imagineFigures({ run: { seen: sheet, timeline, frames, result }, sample, truth, pane }) {
  if (!sheet) return {};
  const { seen, cellM } = sheet;
  /** @type {(title: string, grid: Grid, imagined?: Grid) => Panel} */
  const map = (title, grid, imagined) =>
    panelOf((panel) => (imagined ? drawSample(panel, grid, imagined) : drawGrid(panel, grid, "seen")), title, cellM);
  const completed = (/** @type {Result} */ { samples }) => map("Completed", seen, samples[sample]);
  return {
    "As on screen": () => ({ panels: [panelOf(pane)], sheet }),
    ...(result &&
      result.samples.length > 1 && {
        "Every sample": () => ({ panels: result.samples.map((each, index) => map(`Sample ${index + 1}`, seen, each)) }),
      }),
    ...(result && {
      [truth ? "Seen, completed and true" : "Seen and completed"]: () => {
        const panels = [map("Seen", seen), completed(result), ...(truth ? [map("True", truth)] : [])];
        return { panels, columns: panels.length };
      },
    }),
    ...(timeline &&
      frames.length && { "Denoising steps": () => stepPanels({ timeline, frames, seen, sample, cellM }) }),
    ...(timeline &&
      result && {
        "Crop, rescale and pad": () => ({ panels: [completed(result)], sheet, canvas: timeline.canvas }),
      }),
  };
}

/**
 * Open the dialog that saves one of these pictures.
 * @param {Status} status @param {Record<string, () => Picture | Panel[]>} pictures by title
 * @param {string | null} thing the name of the label after the last class, if a map has it
 */
export function offerFigures(status, pictures, caption = "", thing = null) {
  const made = Object.entries(pictures).map(([title, picture]) => {
    const each = picture();
    return { title, ...(Array.isArray(each) ? { panels: each } : each) };
  });
  const shown = made.filter(({ panels }) => panels.some(({ items }) => items.length));
  if (shown.length) new FigureDialog(shown, caption, thing);
  else status.say("There is nothing to draw yet.", "problem");
}
