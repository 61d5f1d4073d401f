// Marks on what appeared, vanished or moved. reasoning/changes.py finds them.

/** @import { Cell, Mark } from "./messages.d.ts" */
/** @import { Pane } from "./pane.js" */
import { theme } from "./theme.js";

const [GAINED, LOST, SHIFTED] = ["#008a45", "#d92d20", "#b86e00"];
/** Each kind has a sign, so that colour is never the only cue. @type {Record<string, [colour: string, sign: string]>} */
const LOOKS = {
  appeared: [GAINED, "+"],
  vanished: [LOST, "−"],
  moved: [SHIFTED, "→"],
  grew: [SHIFTED, "↑"],
  shrank: [SHIFTED, "↓"],
};
const TAG_PX = 15;

/** @param {Pane} pane @param {Cell[]} corners */
function placed(pane, corners) {
  const points = corners.map((corner) => pane.xy(...corner));
  const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
  const [left, right, top, bottom] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
  const path = new Path2D(`M${points.join("L")}z`);
  return { path, top, x: (left + right) / 2, y: (top + bottom) / 2, area: (right - left) * (bottom - top) };
}

/** What was is dashed, and what is, solid. The largest get their tags first, and no tag covers another. @param {Pane} pane @param {Mark[]} marks */
export function drawChanges(pane, marks) {
  const { pen } = pane;
  pen.save();
  const tags = marks.flatMap(({ kind, name, from, to }) => {
    const [[colour, sign], was, is] = [LOOKS[kind], from && placed(pane, from), to && placed(pane, to)];
    pen.setLineDash([4, 4]);
    if (was) pane.outline(was.path, colour, 1.5);
    if (was && is) pane.outline(new Path2D(`M${was.x} ${was.y}L${is.x} ${is.y}`), colour, 1.5);
    pen.setLineDash([]);
    if (is) pane.outline(is.path, colour, 2);
    const at = is ?? was;
    return at ? [{ ...at, colour, text: `${sign} ${name}` }] : [];
  });
  Object.assign(pen, { font: `600 10px ${theme().font}`, textAlign: "center", textBaseline: "middle" });
  /** @type {number[][]} */
  const taken = [];
  for (const { x, top, colour, text } of tags.sort((a, b) => b.area - a.area)) {
    const [y, half] = [top - TAG_PX / 2 - 2, pen.measureText(text).width / 2 + 5];
    if (taken.some(([u, v, other]) => Math.abs(u - x) < half + other && Math.abs(v - y) <= TAG_PX)) continue;
    taken.push([x, y, half]);
    pen.beginPath();
    pen.roundRect(x - half, y - TAG_PX / 2, 2 * half, TAG_PX, 5);
    Object.assign(pen, { fillStyle: colour }).fill();
    Object.assign(pen, { fillStyle: "#fff" }).fillText(text, x, y + 0.5);
  }
  pen.restore();
}
