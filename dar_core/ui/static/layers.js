// Things to draw on a pane.

import {bitmap, classes, labelOf, look, nameOf, remembered} from "./look.js";

const HALF_VIEW = 79 / 2 * Math.PI / 180;

// A grid, through one of look()'s tables. `matrix` places a model's canvas, which may be scaled and turned.
export function drawGrid(pane, grid, table, matrix = [[1, 0, grid.top], [0, 1, grid.left]]) {
  const {pen, camera: {zoom}} = pane, [[a, b, top], [c, d, left]] = matrix;
  pen.save();
  pen.transform(d * zoom, b * zoom, c * zoom, a * zoom, ...pane.xy(top, left));
  pen.imageSmoothingEnabled = table === "glow" || zoom * Math.hypot(a, b) * devicePixelRatio < 1.5;
  if (table === "glow") pen.filter = `blur(${Math.min(zoom, 4)}px)`;
  pen.drawImage(bitmap(grid, table), 0, 0);
  pen.restore();
}

// Faint lines a metre apart.
export function drawSquares(pane) {
  const {pen, camera, canvas} = pane, step = camera.zoom / camera.cellM;
  if (step < 8) return;
  const [x0, y0] = pane.xy(0, 0), path = new Path2D();
  for (let x = x0 % step; x < canvas.clientWidth; x += step) path.rect(Math.round(x), 0, 1, canvas.clientHeight);
  for (let y = y0 % step; y < canvas.clientHeight; y += step) path.rect(0, Math.round(y), canvas.clientWidth, 1);
  pen.fillStyle = look().lines;
  pen.fill(path);
}

function outlined(pen, path, colour, width) {
  for (const [strokeStyle, lineWidth] of [[look().paper, width + 2.5], [colour, width]]) {
    Object.assign(pen, {strokeStyle, lineWidth});
    pen.stroke(path);
  }
}

function disc(pen, [x, y], radius, colour) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fillStyle = colour;
  pen.fill();
}

export function drawAgent(pane, cell) {
  if (!cell) return;
  const at = pane.middle(cell);
  disc(pane.pen, at, 13, `${look().path}33`);
  disc(pane.pen, at, 8, "#fff");
  disc(pane.pen, at, 6, look().path);
}

// The agent with the camera's field of view.
export function drawRobot(pane, [row, col, heading]) {
  const {pen, camera} = pane, [x, y] = pane.xy(row, col), facing = Math.PI / 2 - heading, reach = 1.6 / camera.cellM * camera.zoom;
  const cone = new Path2D(`M${x} ${y}`), light = pen.createRadialGradient(x, y, 0, x, y, reach);
  cone.arc(x, y, reach, facing - HALF_VIEW, facing + HALF_VIEW);
  light.addColorStop(0, `${look().path}99`);
  light.addColorStop(1, `${look().path}00`);
  pen.fillStyle = light;
  pen.fill(cone);
  drawAgent(pane, [row - 0.5, col - 0.5]);
}

export function drawGoal(pane, cell) {
  if (!cell) return;
  const [x, y] = pane.middle(cell), {pen} = pane;
  const flag = new Path2D(`M${x} ${y}v-22l14 5.500l-14 5.500`);
  outlined(pen, flag, look().ink, 2);
  pen.fillStyle = look().belief;
  pen.fill(flag);
  disc(pen, [x, y], 3.5, look().ink);
}

export function drawPath(pane, cells, colour = look().path, width = 3, every = 3) {
  const path = new Path2D();
  cells.forEach((cell, index) => (index % every && index < cells.length - 1) || path.lineTo(...pane.middle(cell)));
  outlined(pane.pen, path, colour, width);
}

function drawTag(pane, text, [x, y], swatch) {
  const {pen} = pane;
  Object.assign(pen, {font: `600 10px ${look().font}`, textAlign: "left", textBaseline: "middle"});
  const inset = 15, width = pen.measureText(text).width + inset + 5, left = x - width / 2;
  pen.beginPath();
  pen.roundRect(left, y - 8, width, 16, 8);
  Object.assign(pen, {fillStyle: `${look().paper}e6`, strokeStyle: look().frontier, lineWidth: 1});
  pen.fill();
  pen.stroke();
  disc(pen, [left + 8, y], 4, swatch);
  pen.fillStyle = look().ink;
  pen.fillText(text, left + inset, y + 0.5);
  pen.textBaseline = "alphabetic";
}

// Frontier edges, with the class predicted at each and its zone. Tags that would overlap are left out, shortest first.
export function drawFrontiers(pane, frontiers, zone, pointed, everyZone = true) {
  const {pen, camera: {zoom}} = pane, side = zone * zoom, dot = Math.max(zoom, 2), tagged = [];
  for (const frontier of frontiers) {
    const [x, y] = pane.middle(frontier.position);
    pen.fillStyle = look().frontier;
    for (const cell of frontier.cells) pen.fillRect(...pane.middle(cell).map(at => at - dot / 2), dot, dot);
    if (!frontier.predicted || !(everyZone || frontier === pointed)) continue;
    pen.save();
    pen.setLineDash(frontier === pointed ? [] : [3, 4]);
    Object.assign(pen, {strokeStyle: look().frontier, lineWidth: frontier === pointed ? 2 : 1, globalAlpha: frontier === pointed ? 1 : 0.55});
    pen.strokeRect(x - side / 2, y - side / 2, side, side);
    pen.restore();
  }
  for (const frontier of [pointed, ...frontiers]) {
    if (!frontier?.predicted) continue;
    const [x, y] = pane.middle(frontier.position);
    if (tagged.some(([u, v]) => Math.abs(u - x) < 66 && Math.abs(v - y) < 17)) continue;
    tagged.push([x, y]);
    drawTag(pane, frontier.tag ?? frontier.predicted, [x, y - 11], look().css[labelOf(frontier.predicted)]);
  }
}

// A small picture of a sample, cropped to `box`.
export function thumbnail(sample, seen, box) {
  const canvas = Object.assign(document.createElement("canvas"), {width: 240, height: 192}), pen = canvas.getContext("2d");
  const zoom = Math.min(228 / (box.right - box.left), 180 / (box.bottom - box.top));
  pen.setTransform(zoom, 0, 0, zoom, 120 - zoom * (box.left + box.right) / 2, 96 - zoom * (box.top + box.bottom) / 2);
  pen.drawImage(bitmap(sample, "imagined"), sample.left, sample.top);
  pen.drawImage(bitmap(seen, "seen"), seen.left, seen.top);
  return canvas;
}

// A step of a run: the noisy map, or the guess under what was seen.
export function drawStep(pane, run, frame, noisy) {
  if (frame) drawGrid(pane, ...(noisy ? [frame.noisy, "seen"] : [frame.guess, "imagined"]), run.canvas);
  if (!noisy) drawGrid(pane, run.seen, "seen");
}

const objectsOf = grid => remembered(grid, "objects", () => grid.objects());

// Each piece of furniture's name, where it fits, so that colour is never the only cue.
export function drawNames(pane, grid) {
  const {pen, camera: {zoom}} = pane;
  Object.assign(pen, {font: `600 10px ${look().font}`, textAlign: "center"});
  for (const {label, cells, top, left, bottom, right} of objectsOf(grid)) {
    const name = nameOf(label).split(/[ _-]/).pop().replace("refrigerator", "fridge"), length = pen.measureText(name).width + 2;
    const [width, height] = [(right - left) * zoom, (bottom - top) * zoom], upright = width < length;
    if (Math.max(width, height) < length || Math.min(width, height) < 11 || cells < 0.78 * (right - left) * (bottom - top)) continue;
    const [red, green, blue] = classes[label].rgb;
    pen.save();
    pen.translate(...pane.xy((top + bottom) / 2, (left + right) / 2));
    pen.rotate(upright ? -Math.PI / 2 : 0);
    pen.fillStyle = 0.3 * red + 0.6 * green + 0.1 * blue > 135 ? "#1c2230" : "#fff";
    pen.fillText(name, 0, 3.5);
    pen.restore();
  }
}

// A ring round each piece of one class.
export function drawRings(pane, grid, label, colour, dashes = []) {
  for (const piece of objectsOf(grid).filter(each => each.label === label && each.cells * pane.camera.cellM ** 2 > 0.02)) {
    const [x, y] = pane.xy(piece.top, piece.left), [u, v] = pane.xy(piece.bottom, piece.right), ring = new Path2D();
    ring.roundRect(x - 5, y - 5, u - x + 10, v - y + 10, 9);
    pane.pen.setLineDash(dashes);
    outlined(pane.pen, ring, colour, 2);
    pane.pen.setLineDash([]);
  }
}
