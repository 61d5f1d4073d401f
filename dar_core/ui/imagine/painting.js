// The painting tools, and what they do to a sheet. A sheet is replaced, never changed.

/** @import { Box, Cell, Grid, Sheet } from "../shared/messages.d.ts" */
/** @import { Pen } from "./types.d.ts" */
import { DAR, FLOOR, OUTSIDE, UNKNOWN, WALL } from "../shared/constants.js";
import { covering, fillBox, indexOf, region, spanning, union, widened } from "../shared/grid.js";

const [WALL_M, PLAIN_STAMP_M] = [0.1, 0.9];
const SNAP = 0.2; // a wall this near to level or upright is made exactly so
const TURN_CELLS = 3; // a stamp that is dragged further than this turns with the drag

/** @typedef {[box: Box, label: number]} Patch */
/** Turns a drag, as the cells that it passed, into boxes to fill. @typedef {(drag: Cell[], pen: Pen, cells: (metres: number) => number) => Patch[]} Tool */

/** @param {number[]} middle @param {number} height */
function around([row, col], height, width = height) {
  const [top, left] = [row - Math.floor(height / 2), col - Math.floor(width / 2)];
  return { top, left, bottom: top + height, right: left + width };
}

/** @type {(drag: Cell[], size: number, label: number) => Patch[]} */
const stroke = (drag, size, label) =>
  drag.flatMap((to, index) => {
    const from = drag[Math.max(index - 1, 0)];
    const steps = Math.max(Math.abs(to[0] - from[0]), Math.abs(to[1] - from[1]), 1);
    const along = (/** @type {number} */ step) =>
      from.map((at, axis) => Math.round(at + ((to[axis] - at) * step) / steps));
    return Array.from({ length: steps + 1 }, (_, step) => /** @type {Patch} */ ([around(along(step), size), label]));
  });

/** @param {Cell[]} drag */
function ends(drag) {
  const [from, to] = [drag[0], drag[drag.length - 1]];
  return { from, to, down: Math.abs(to[0] - from[0]), across: Math.abs(to[1] - from[1]) };
}

/** @type {Record<string, Tool>} */
export const TOOLS = {
  brush: (drag, pen, cells) => stroke(drag, cells(pen.sizeM), pen.label),
  erase: (drag, pen, cells) => stroke(drag, cells(pen.sizeM), UNKNOWN),

  wall(drag, _, cells) {
    const { from, to, down, across } = ends(drag);
    return stroke(
      [from, [down < SNAP * across ? from[0] : to[0], across < SNAP * down ? from[1] : to[1]]],
      cells(WALL_M),
      WALL,
    );
  },

  room(drag, _, cells) {
    const { from, to, down, across } = ends(drag);
    const box = spanning(from, to);
    return down || across
      ? [
          [box, WALL],
          [widened(box, -cells(WALL_M)), FLOOR],
        ]
      : [];
  },

  stamp(drag, pen, cells) {
    const [width, depth] = (DAR.classes[pen.label].size ?? [PLAIN_STAMP_M, PLAIN_STAMP_M]).map(cells);
    const { from, down, across } = ends(drag);
    const turned = Math.max(down, across) > TURN_CELLS ? down > across : pen.turned;
    return [[turned ? around(from, width, depth) : around(from, depth, width), pen.label]];
  },
};

/** @type {(sheet: Sheet, drag: Cell[], pen: Pen) => Patch[]} */
export const patchesOf = ({ cellM }, drag, pen) =>
  TOOLS[pen.tool]?.(drag, pen, (metres) => Math.max(1, Math.round(metres / cellM))) ?? [];

/** The box that a sheet must grow to hold. Erasing never grows it. @param {Patch[]} patches */
export const reachOf = (patches) => union(patches.filter(([, label]) => label !== UNKNOWN).map(([box]) => box));

/** A copy that holds `box` too. @type {(sheet: Sheet, box: Box | null) => Sheet} */
export function grown(sheet, box) {
  const seen = covering(sheet.seen, box, UNKNOWN);
  const [{ top, left }, { rooms, things }] = [sheet.seen, sheet];
  const shift = [top - seen.top, left - seen.left];
  return {
    ...sheet,
    seen,
    truth: sheet.truth && covering(sheet.truth, box, OUTSIDE),
    opaque: sheet.opaque && covering(sheet.opaque, box, 1),
    ...(rooms && { rooms: covering({ ...rooms, top, left }, box, 0) }),
    ...(things && {
      things: things.map((thing) => ({ ...thing, box: thing.box.map((edge, side) => edge + shift[side % 2]) })),
    }),
  };
}

/**
 * Paint changes the home itself, so that walking, Reveal all and Navigate keep it. Erasing only hides.
 * @type {(sheet: Sheet, label: number, put: (grid: Grid, value: number) => void) => void}
 */
function paint({ seen, truth, opaque }, label, put) {
  put(seen, label);
  if (label === UNKNOWN || !truth || !opaque) return;
  put(truth, label);
  put(opaque, Number(label === WALL || label === OUTSIDE));
}

/** @type {(sheet: Sheet, patches: Patch[]) => Sheet} */
export function painted(sheet, patches) {
  const next = grown(sheet, reachOf(patches));
  for (const [box, label] of patches) paint(next, label, (grid, value) => fillBox(grid, box, value));
  return next;
}

/** `cell` must be on the sheet. @type {(sheet: Sheet, cell: Cell, label: number) => Sheet} */
export function flooded(sheet, cell, label) {
  const [next, indices] = [grown(sheet, null), region(sheet.seen, indexOf(sheet.seen, cell))];
  paint(next, label, (grid, value) => {
    for (const index of indices) grid.data[index] = value;
  });
  return next;
}
