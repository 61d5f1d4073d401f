// Things to draw on a pane, or on a panel of a figure.

/** @import { Affine, Colour, Mark, Pin, Screened, Surface, Table } from "../drawing/types.d.ts" */
/** @import { Box, Cell, Frontier, Grid, Keyframe, Pose, Result, Timeline } from "./messages.d.ts" */
/** @import { Pane } from "./pane.js" */
import { DAR, isObject, labelOf, nameOf, UNKNOWN, WALL } from "./constants.js";
import { boxOf, cellOf, covering, joined, labelAt, mapped, memoised, objectsOf, unstacked } from "./grid.js";
import { bitmap, theme } from "./theme.js";

const CONE_M = 1.6;
const LEAST_RINGED_M2 = 0.02;

/** @type {(cell: Cell) => Cell} */
const middle = ([row, col]) => [row + 0.5, col + 0.5];

/** The affine map of a grid whose cells are `scale` of the sheet's. @param {Grid} grid @returns {Affine} */
export const placed = (grid, scale = 1) => [
  [scale, 0, grid.top],
  [0, scale, grid.left],
];

/**
 * A map, as a plan or as cells, or a quantity over one. Give the same grid each time, since its plan is kept with it.
 * @param {Surface} pane @param {Grid} grid @param {Table | Screened | "noise"} table
 */
export function drawGrid(pane, grid, table, toSheet = placed(grid)) {
  if (table === "belief" || table === "disagreement" || table === "noise")
    pane.add({ kind: "heat", layer: table, grid, toSheet });
  else pane.add({ kind: "home", grid, table, toSheet });
}

/** `peak` is what the grid's 255 stands for. @param {Surface} pane @param {Grid} grid @param {Screened} layer @param {number} [peak] */
export const drawHeat = (pane, grid, layer, peak) =>
  pane.add({ kind: "heat", layer, grid, toSheet: placed(grid), peak });

/** What has been seen, over what was imagined, and the seen part alone on the same cells. */
const merged = memoised((/** @type {Grid} */ imagined) =>
  memoised((/** @type {Grid} */ known) => {
    const box = joined(boxOf(imagined), boxOf(known));
    const [grid, seen] = [imagined, known].map((each) => covering(each, box, UNKNOWN));
    for (let index = 0; index < seen.data.length; index++)
      if (seen.data[index] !== UNKNOWN) grid.data[index] = seen.data[index];
    return { grid, seen };
  }),
);

/**
 * The seen map and the rest of it as one home, so that a bed which is half seen is one bed.
 * @param {Surface} pane @param {Grid} seen @param {Grid | null | undefined} imagined @param {"imagined" | "imaginedHome"} table
 */
export function drawHome(pane, seen, imagined, table = "imagined") {
  if (!imagined) return drawGrid(pane, seen, "seen");
  const both = merged(imagined)(seen);
  pane.add({ kind: "home", ...both, table, toSheet: placed(both.grid) });
}

/** The seen map, less each obstacle to which a sample has given a class. */
const leftBy = memoised((/** @type {Grid} */ sample) =>
  memoised((/** @type {Grid} */ seen) =>
    mapped(seen, (label, index) =>
      label === WALL && isObject(labelAt(sample, cellOf(seen, index))) ? UNKNOWN : label,
    ),
  ),
);

/** One sample of a result, with the map that it was made from. @param {Surface} pane @param {Grid} seen @param {Grid} sample */
export const drawSample = (pane, seen, sample) => drawHome(pane, leftBy(sample)(seen), sample);

/** @param {Surface} pane @param {Mark[]} marks */
export function drawMarks(pane, marks) {
  for (const mark of marks) pane.add(mark);
}

/** @param {Surface} pane @param {Pin["shape"]} shape @param {Cell | null} cell */
function drawPin(pane, shape, cell) {
  if (cell) pane.add({ kind: "pin", layer: shape, shape, at: middle(cell) });
}

/** @param {Surface} pane @param {Cell | null} cell */
export const drawAgent = (pane, cell) => drawPin(pane, "agent", cell);

/** @param {Surface} pane @param {Cell | null} cell */
export const drawGoal = (pane, cell) => drawPin(pane, "goal", cell);

/** The agent with its camera's field of view. @param {Pane} pane @param {Pose} pose */
export function drawRobot(pane, [row, col, heading]) {
  const { pen, viewport } = pane;
  const [x, y] = pane.xy(row, col);
  const [facing, half] = [Math.PI / 2 - heading, DAR.navigate.fieldOfView / 2];
  const reach = (CONE_M / viewport.cellM) * viewport.zoom;
  const cone = new Path2D(`M${x} ${y}`);
  const light = pen.createRadialGradient(x, y, 0, x, y, reach);
  cone.arc(x, y, reach, facing - half, facing + half);
  light.addColorStop(0, `${theme().path}99`);
  light.addColorStop(1, `${theme().path}00`);
  pen.fillStyle = light;
  pen.fill(cone);
  drawAgent(pane, [row - 0.5, col - 0.5]);
}

/** A line through the middles of some cells. `layer` is its name in a legend. @param {Surface} pane @param {Cell[]} cells @param {Colour} colour */
export function drawPath(pane, cells, colour = "path", width = 3, every = 3, { layer = "", dashed = false } = {}) {
  const points = cells.filter((_, index) => index % every === 0 || index === cells.length - 1).map(middle);
  if (points.length > 1)
    pane.add({ kind: "line", layer: layer || (colour === "path" ? "path" : ""), points, colour, width, dashed });
}

/**
 * Frontiers, each with its tag, and a zone round each that has a predicted class.
 * @template {Frontier} F
 * @param {Surface} pane @param {F[]} frontiers @param {number} zone
 * @param {{pointed?: F, everyZone?: boolean, tag?: (frontier: F) => string | null | undefined}} options
 */
export function drawFrontiers(pane, frontiers, zone, { pointed, everyZone = true, tag } = {}) {
  const points = frontiers.flatMap(({ cells }) => cells).map(middle);
  if (points.length) pane.add({ kind: "dots", layer: "frontiers", points, colour: "frontier" });
  const inOrder = [...new Set([...(pointed ? [pointed] : []), ...frontiers])];
  for (const frontier of inOrder.filter((each) => zone && each.predicted && (everyZone || each === pointed))) {
    const [top, left, bottom, right] = [-1, 1].flatMap((by) =>
      middle(frontier.position).map((at) => at + (by * zone) / 2),
    );
    /** @type {Cell[]} */
    const corners = [
      [top, left],
      [top, right],
      [bottom, right],
      [bottom, left],
    ];
    const style = frontier === pointed ? { width: 2 } : { width: 1, dashed: true };
    pane.add({ kind: "line", layer: "zones", points: corners, colour: "frontier", closed: true, ...style });
  }
  for (const frontier of inOrder) {
    const text = tag ? tag(frontier) : frontier.predicted;
    const colour = frontier.predicted ? labelOf(frontier.predicted) : "frontier";
    if (text) pane.add({ kind: "tag", layer: "frontiers", at: middle(frontier.position), text, colour });
  }
}

/** A ring round each piece of one class; dashed and green for the true ones. @param {Surface} pane @param {Grid} grid @param {number} label */
export function drawRings(pane, grid, label, isTruth = false) {
  const [layer, colour] = isTruth ? ["true target", "path"] : ["target", "belief"];
  for (const { top, left, bottom, right, ...piece } of objectsOf(grid)) {
    if (piece.label === label && piece.cells * pane.viewport.cellM ** 2 > LEAST_RINGED_M2)
      pane.add({ kind: "ring", layer, bounds: [top, left, bottom, right], colour, dashed: isTruth });
  }
}

const wallsOf = memoised((/** @type {Grid} */ truth) => mapped(truth, (label) => (label === WALL ? WALL : UNKNOWN)));

/**
 * One sample of a result, with the layers that are on. With a `sample` of -1, they lie on the seen map alone.
 * The agent is on unless it is turned off.
 * @param {Surface} pane
 * @param {{seen: Grid, result: Result, sample: number, layers: Record<string, boolean>, truth?: Grid | null, pointed?: Frontier}} shown
 */
export function drawResult(pane, { seen, result, sample, layers, truth, pointed }) {
  const completed = result.samples[sample];
  const isClass = !result.name || result.name === nameOf(result.target);
  if (completed) drawSample(pane, seen, completed);
  else drawGrid(pane, seen, "seen");
  if (layers.disagreement && result.disagreement) drawHeat(pane, result.disagreement, "disagreement");
  if (layers.belief) drawHeat(pane, result.glow, "belief", result.peak);
  if (layers.truth && truth) drawGrid(pane, wallsOf(truth), "truth");
  if (layers.truth && truth && isClass) drawRings(pane, truth, result.target, true);
  if ("pen" in pane) drawNames(/** @type {Pane} */ (pane), completed ?? seen);
  if (layers.goal && isClass && completed) drawRings(pane, completed, result.target);
  if (layers.frontiers) drawFrontiers(pane, result.frontiers, result.zone, { pointed });
  if (layers.path) drawPath(pane, result.route ?? [], "path", 1.5, 3, { layer: "route", dashed: true });
  if (layers.path) drawPath(pane, result.path);
  if (layers.agent ?? true) drawAgent(pane, result.position);
  if (layers.goal) drawGoal(pane, result.goal);
  for (const { cell, stop } of (layers.goal && result.places) || [])
    pane.add({ kind: "pin", layer: "places to look", shape: "place", at: middle(cell), text: String(stop) });
}

/** A small picture of a sample, cropped to `box`. @param {Grid} sample @param {Grid} seen @param {Box} box */
export function thumbnail(sample, seen, box) {
  const canvas = Object.assign(document.createElement("canvas"), { width: 240, height: 192 });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const zoom = Math.min(228 / (box.right - box.left), 180 / (box.bottom - box.top));
  pen.setTransform(
    zoom,
    0,
    0,
    zoom,
    120 - (zoom * (box.left + box.right)) / 2,
    96 - (zoom * (box.top + box.bottom)) / 2,
  );
  pen.drawImage(bitmap(sample, "imagined"), sample.left, sample.top);
  pen.drawImage(bitmap(leftBy(sample)(seen), "seen"), seen.left, seen.top);
  return canvas;
}

const samplesOf = memoised((/** @type {Grid} */ stack) =>
  Array.from({ length: stack.height / stack.width }, (_, index) => unstacked(stack, index)),
);

/**
 * A denoising step of one sample: x_t, or the predicted x_0 under what was seen.
 * @param {Surface} pane @param {{timeline: Timeline, frame: Keyframe, seen: Grid, sample: number, noisy: boolean}} step
 */
export function drawStep(pane, { timeline, frame, seen, sample, noisy }) {
  drawGrid(pane, samplesOf(noisy ? frame.noisy : frame.x0)[sample], noisy ? "noisy" : "imagined", timeline.toMap);
  if (!noisy) drawGrid(pane, seen, "seen");
}

/** Each piece of furniture's name, where it fits, so that among cells colour is never the only cue. @param {Pane} pane @param {Grid} grid */
export function drawNames(pane, grid) {
  if (pane.look === "plan") return;
  const { pen } = pane;
  Object.assign(pen, { font: `600 10px ${theme().font}`, textAlign: "center" });
  for (const { label, cells, top, left, bottom, right } of objectsOf(grid)) {
    const name = nameOf(label)
      .replace(/.*[ _-]/, "")
      .replace("refrigerator", "fridge");
    const length = pen.measureText(name).width + 2;
    const [width, height] = [right - left, bottom - top].map((side) => side * pane.viewport.zoom);
    if (
      Math.max(width, height) < length ||
      Math.min(width, height) < 11 ||
      cells < 0.78 * (right - left) * (bottom - top)
    )
      continue;
    const [red, green, blue] = DAR.classes[label].rgb;
    pen.save();
    pen.translate(...pane.xy((top + bottom) / 2, (left + right) / 2));
    pen.rotate(width < length ? -Math.PI / 2 : 0);
    pen.fillStyle = 0.3 * red + 0.6 * green + 0.1 * blue > 135 ? DAR.drawing.colours.ink : DAR.drawing.colours.paper;
    pen.fillText(name, 0, 3.5);
    pen.restore();
  }
}
