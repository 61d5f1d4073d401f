// Marks on what appeared, vanished or moved. reasoning/changes.py finds them.

/** @import { Mark, Surface } from "../drawing/types.d.ts" */
/** @import { Cell, Change } from "./messages.d.ts" */
import { drawMarks } from "./layers.js";

/** Each kind has a sign, so that colour is never the only cue. @type {Record<string, [colour: string, sign: string]>} */
const LOOKS = {
  appeared: ["appeared", "+"],
  vanished: ["vanished", "−"],
  moved: ["moved", "→"],
  grew: ["moved", "↑"],
  shrank: ["moved", "↓"],
};

/** @param {Cell[]} corners */
const middleOf = (corners) =>
  /** @type {Cell} */ ([0, 1].map((axis) => corners.reduce((sum, corner) => sum + corner[axis], 0) / corners.length));

/** What was is dashed, and what is, solid. @param {Surface} pane @param {Change[]} changes */
export function drawChanges(pane, changes) {
  for (const { kind, name, from, to } of changes) {
    const [colour, sign] = LOOKS[kind];
    const tag = name && `${sign} ${name}`;
    /** @type {(points: Cell[], style: Partial<Mark>) => Mark} */
    const mark = (points, style) => ({ kind: "line", layer: kind, colour, points, width: name ? 1.5 : 0.8, ...style });
    drawMarks(pane, [
      ...(from ? [mark(from, { closed: true, dashed: true, tag: to ? null : tag })] : []),
      ...(from && to && kind === "moved" ? [mark([middleOf(from), middleOf(to)], { arrow: true })] : []),
      ...(to ? [mark(to, { closed: true, width: name ? 2 : 1, tag })] : []),
    ]);
  }
}
