// Painting tools. Each turns a drag, as the list of cells that it passed, into boxes to fill: [box, label].

import {FLOOR, UNKNOWN, WALL, spanning, widened} from "./grid.js";
import {classes} from "./look.js";

const WALL_M = 0.1;
const SNAP = 0.2; // a wall this near to level or upright is made exactly so

function around([row, col], height, width = height) {
  const top = row - Math.floor(height / 2), left = col - Math.floor(width / 2);
  return {top, left, bottom: top + height, right: left + width};
}

function stroke(cells, size, label) {
  return cells.flatMap((to, index) => {
    const from = cells[Math.max(index - 1, 0)], steps = Math.max(Math.abs(to[0] - from[0]), Math.abs(to[1] - from[1]), 1);
    return Array.from({length: steps + 1}, (_, step) =>
      [around(from.map((start, axis) => Math.round(start + (to[axis] - start) * step / steps)), size), label]);
  });
}

// `pen` has the chosen label, the brush's size in metres, and cells(metres).
export const TOOLS = {
  brush: (cells, pen) => stroke(cells, pen.cells(pen.sizeM), pen.label),
  erase: (cells, pen) => stroke(cells, pen.cells(pen.sizeM), UNKNOWN),

  wall(cells, pen) {
    const from = cells[0], to = [...cells.at(-1)], [down, right] = to.map((at, axis) => Math.abs(at - from[axis]));
    if (down < SNAP * right) to[0] = from[0];
    else if (right < SNAP * down) to[1] = from[1];
    return stroke([from, to], pen.cells(WALL_M), WALL);
  },

  room(cells, pen) {
    const box = spanning(cells[0], cells.at(-1));
    return cells.length > 1 ? [[box, WALL], [widened(box, -pen.cells(WALL_M)), FLOOR]] : [];
  },

  // Dragging up or down from the press turns the piece.
  stamp(cells, pen) {
    const [width, depth] = (classes[pen.label].size ?? [0.9, 0.9]).map(pen.cells);
    const [down, right] = cells.at(-1).map((at, axis) => Math.abs(at - cells[0][axis]));
    const turned = Math.max(down, right) > 3 ? down > right : pen.turned;
    return [[turned ? around(cells[0], width, depth) : around(cells[0], depth, width), pen.label]];
  },
};
