import assert from "node:assert/strict";
import { test } from "node:test";
import { flooded, painted, patchesOf } from "../../dar_core/ui/imagine/painting.js";
import { FLOOR, labelOf, OUTSIDE, UNKNOWN, WALL } from "../../dar_core/ui/shared/constants.js";
import {
  boxOf,
  covering,
  extentOf,
  filled,
  labelAt,
  objectsOf,
  spanning,
  union,
  unstacked,
} from "../../dar_core/ui/shared/grid.js";
import { pack, unpack } from "../../dar_core/ui/shared/packing.js";
import { blankSheet } from "../../dar_core/ui/shared/state.js";
import { Viewport } from "../../dar_core/ui/shared/viewport.js";

const paint = (sheet, tool, drag, label = FLOOR) =>
  painted(sheet, patchesOf(sheet, drag, { tool, label, sizeM: 0.05, turned: false }));
const count = (grid, label) => grid.data.filter((each) => each === label).length;
const [A, B] = [
  [10, 10],
  [29, 49],
];

test("a grid that grows keeps each cell where it was", () => {
  const grown = covering(filled(spanning([0, 0], [1, 2]), FLOOR), spanning([-3, -1], [-3, -1]), UNKNOWN);
  assert.deepEqual(boxOf(grown), { top: -3, left: -1, bottom: 2, right: 3 });
  assert.deepEqual(
    [labelAt(grown, [1, 2]), labelAt(grown, [-1, 0]), labelAt(grown, [0, 3])],
    [FLOOR, UNKNOWN, UNKNOWN],
  );
  assert.deepEqual(extentOf(grown), spanning([0, 0], [1, 2]));
  assert.equal(union([null, undefined]), null);
});

test("a room has a wall round its floor, and leaves the earlier sheet alone", () => {
  const blank = blankSheet();
  const room = paint(blank, "room", [A, B]);
  assert.deepEqual([count(room.seen, FLOOR), count(room.seen, WALL)], [16 * 36, 20 * 40 - 16 * 36]);
  assert.equal(extentOf(blank.seen), null);
  assert.equal(count(flooded(room, [20, 20], WALL).seen, WALL), 20 * 40);
});

test("a nearly level wall is made level, and a drag turns a stamp", () => {
  assert.deepEqual(extentOf(paint(blankSheet(), "wall", [A, [12, 60]]).seen), spanning([9, 9], [10, 60]));
  const [couch] = objectsOf(paint(blankSheet(), "stamp", [B, [45, 49]], labelOf("couch")).seen);
  assert.deepEqual([couch.bottom - couch.top, couch.right - couch.left, couch.cells], [40, 18, 720]);
});

test("paint reaches the home and grows the sheet, and erasing does neither", () => {
  const box = boxOf(blankSheet().seen);
  const home = { ...blankSheet(), truth: filled(box, FLOOR), opaque: filled(box, 0) };
  const walled = paint(
    home,
    "brush",
    [
      [-5, 3],
      [3, 3],
    ],
    WALL,
  );
  assert.deepEqual(
    [labelAt(walled.truth, [3, 3]), labelAt(walled.opaque, [3, 3]), labelAt(walled.truth, [-5, 4])],
    [WALL, 1, OUTSIDE],
  );
  const erased = paint(walled, "erase", [
    [-50, 3],
    [3, 3],
  ]);
  assert.deepEqual([extentOf(erased.seen), erased.seen.top, erased.truth], [null, -5, walled.truth]);
});

test("grids anywhere in a message come back from packing as they were", async () => {
  const message = { sheets: [paint(blankSheet(), "room", [A, B])], path: [A, B], nothing: null };
  const packed = await pack(message);
  assert.equal(typeof packed.sheets[0].seen.packed, "string");
  assert.deepEqual(await unpack(JSON.parse(JSON.stringify(packed))), message);
});

test("a sample is cut from its stack", () => {
  const stack = { top: 0, left: 0, height: 4, width: 2, data: Uint8Array.of(1, 2, 3, 4, 5, 6, 7, 8) };
  assert.deepEqual(unstacked(stack, 1), { ...stack, height: 2, data: Uint8Array.of(5, 6, 7, 8) });
});

test("zooming keeps its point still, and a fit suits the smallest pane", () => {
  const viewport = new Viewport();
  viewport.panes = [400, 200, 0].map((clientWidth) => ({ canvas: { clientWidth, clientHeight: 900 }, redraw() {} }));
  viewport.fit({ top: 0, left: 0, bottom: 100, right: 100 });
  assert.equal(viewport.zoom, 2);
  viewport.steer(2, [10, 30]);
  assert.deepEqual([viewport.centre, viewport.zoom, viewport.steered], [[30, 40], 4, true]);
});

test("a home's rooms and things stay where they were when its sheet grows", () => {
  const box = boxOf(blankSheet().seen);
  const things = [{ name: "towel", box: [1, 2, 3, 4] }];
  const home = { ...blankSheet(), truth: filled(box, FLOOR), opaque: filled(box, 0), rooms: filled(box, 7), things };
  const { rooms, truth, things: moved } = paint(home, "brush", [[-5, -3]]);
  assert.deepEqual([boxOf(rooms), labelAt(rooms, [0, 0]), labelAt(rooms, [-1, 0])], [boxOf(truth), 7, 0]);
  assert.deepEqual(moved[0].box, [6, 5, 8, 7]);
});
