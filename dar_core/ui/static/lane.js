// One policy's run: its camera, its figures and its map.

import {make} from "./chrome.js";
import {FIRST_OBJECT, Grid, UNKNOWN} from "./grid.js";
import {drawAgent, drawFrontiers, drawGoal, drawGrid, drawNames, drawPath, drawRings, drawRobot, drawSquares} from "./layers.js";
import {bitmap, labelOf, look, nameOf} from "./look.js";
import {Pane} from "./pane.js";
import {picture} from "./wire.js";

export const MAP_CELL_M = 0.05;

// Bitmaps are remembered for as long as their grid lives, and an episode holds hundreds of grids.
const fleeting = ({top, left, height, width, data}) => new Grid(top, left, height, width, data);

export class Lane {
  run = null; shot = null;

  // `board` has home, start, target, view, layers and placeStart(cell).
  constructor(root, camera, board) {
    Object.assign(this, {root, board, eye: root.querySelector(".dar-eye canvas")});
    this.pane = new Pane(root.querySelector(".dar-stage canvas"), camera, this);
  }

  // Show `run` ({policy, title, shots, outcome}) at a step, or at its last if it ended sooner.
  show(run, step) {
    const index = run ? Math.min(step, run.shots.length - 1) : -1, shot = run?.shots[index];
    Object.assign(this, {run, shot, index, map: shot && fleeting(shot.map)});
    const past = run?.shots.slice(0, index + 1) ?? [];
    this.thought = past.findLast(each => each.thought)?.thought;
    this.dream = past.findLast(each => each.thought?.samples)?.thought;
    this.trail = past.map(({pose}) => [pose[0] - 0.5, pose[1] - 0.5]);
    this.root.querySelector(".dar-caption").textContent = shot || !this.board.home ? "" : "Click to set the start.";
    this.#facts(past.filter(each => each.thought).length);
    this.#camera();
    this.pane.redraw();
  }

  press(cell) {
    return this.board.canPlace() ? {end: at => this.board.placeStart(at)} : null;
  }

  hover(cell) {
    const {home} = this.board, label = !cell ? UNKNOWN : this.shot ? this.map.at(...cell)
      : home?.truth.at(...cell.map(at => Math.floor(at * MAP_CELL_M / home.cellM))) ?? UNKNOWN;
    this.root.querySelector(".dar-readout").textContent = label === UNKNOWN ? "" : nameOf(label);
  }

  draw(pane) {
    const {shot, dream, board: {home, start, target}} = this, shown = new Set(this.board.layers), {pen} = pane;
    const scale = home && home.cellM / MAP_CELL_M, truth = table => drawGrid(pane, home.truth, table, [[scale, 0, 0], [0, scale, 0]]);
    drawSquares(pane);
    if (!shot) {
      if (home) truth("seen");
      if (scale === 1) drawNames(pane, home.truth);
      drawAgent(pane, start);
      return;
    }
    if (home && shown.has("truth")) truth("ghost");
    else if (dream && shown.has("imagined")) {
      pen.globalAlpha = 0.7;
      drawGrid(pane, dream.samples[0], "dream");
      pen.globalAlpha = 1;
    }
    if (dream && shown.has("belief") && !shot.seesTarget) drawGrid(pane, dream.glow, "glow");
    drawGrid(pane, this.map, "seen");
    if (scale === 1 && shown.has("truth")) drawRings(pane, home.truth, labelOf(target), look().path, [4, 4]);
    if (this.thought && shown.has("frontiers") && !shot.seesTarget) {
      const open = ([row, col]) => [[-1, 0], [1, 0], [0, -1], [0, 1]].some(([r, c]) => this.map.at(row + r, col + c) === UNKNOWN);
      drawFrontiers(pane, this.thought.frontiers.map(({position, cells}) => ({position, cells: cells.filter(open)})), 0);
    }
    if (shown.has("trail")) drawPath(pane, this.trail, look().ink, 1.5, 1);
    if (shown.has("path")) {
      drawPath(pane, shot.path);
      drawGoal(pane, shot.goal);
    }
    drawRobot(pane, shot.pose);
  }

  // The old frame stays until the new one has been decoded, so nothing flickers.
  async #camera() {
    const {shot, board: {view}} = this, pen = this.eye.getContext("2d"), {width, height} = this.eye;
    if (!shot) return pen.clearRect(0, 0, width, height);
    const turn = this.turn = (this.turn ?? 0) + 1, image = await picture(view === "depth" ? shot.depth : shot.colour);
    if (turn > (this.drawn ?? 0) && this.shot) {
      this.drawn = turn;
      pen.filter = view === "labels" ? "grayscale(1) brightness(.7)" : "none";
      pen.drawImage(image, 0, 0, width, height);
      pen.filter = "none";
      if (view === "labels") this.#labels(pen, shot.labels);
    }
    image.close();
  }

  #labels(pen, labels) {
    const objects = fleeting({...labels, data: labels.data.map(label => (label < FIRST_OBJECT ? UNKNOWN : label))});
    pen.drawImage(bitmap(objects, "seen"), 0, 0);
    Object.assign(pen, {font: `600 11px ${look().font}`, textAlign: "center", lineWidth: 3, lineJoin: "round", strokeStyle: "#000a", fillStyle: "#fff"});
    for (const {label, top, left, bottom, right} of objects.objects().filter(({cells}) => cells > 250)) {
      for (const write of ["strokeText", "fillText"]) pen[write](nameOf(label), (left + right) / 2, (top + bottom) / 2 + 4);
    }
  }

  #facts(decisions) {
    const {run, shot, root} = this, end = run && this.index === run.shots.length - 1 && run.outcome;
    const figures = !shot ? {} : {
      Step: shot.step, Walked: `${shot.walked.toFixed(1)} m`, Decisions: decisions, Bumps: shot.collisions,
      ...(end && {SPL: end.spl.toFixed(2), Shortest: `${end.shortest_m.toFixed(1)} m`, "Left to go": `${end.dts.toFixed(1)} m`}),
    };
    root.querySelector("h3").textContent = run?.title ?? "The robot's view appears here";
    root.querySelector("dl").replaceChildren(...Object.entries(figures).map(([name, value]) =>
      make("div", {}, make("dt", {}, name), make("dd", {}, String(value)))));
    const note = root.querySelector(".dar-facts p"), {target} = this.board;
    note.dataset.tone = end ? (end.success ? "good" : "problem") : "";
    note.textContent = !shot ? "It gets colour, depth, labels and its pose, and builds the map from those alone."
      : end ? (end.success ? `Found the ${target}.` : `Failed: ${end.cause}.`)
      : shot.seesTarget ? `The ${target} is on the map, and it is heading there.` : this.thought?.explanation ?? "Looking round.";
  }
}
