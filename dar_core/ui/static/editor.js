// The map that the user paints: its tools, its palette and its history.
// A sheet is {cellM, frame, position, seen, truth, opaque}, and is replaced, never changed, so undo is a list of sheets.

import {FLOOR, Grid, OUTSIDE, UNKNOWN, isObject, spanning, union} from "./grid.js";
import {drawAgent, drawGrid, drawNames, drawSquares} from "./layers.js";
import {classes, look, nameOf, onThemeChange} from "./look.js";
import {Pane} from "./pane.js";
import {TOOLS} from "./tools.js";

const HISTORY_CELLS = 2e8;
const HINTS = {
  walk: "Click to walk there and look around.",
  brush: "Drag to paint. Floor over a wall makes a door.",
  wall: "Drag a straight wall.",
  room: "Drag out a room, then brush floor over a wall for its door.",
  stamp: "Click to place it at real size. R, or a drag, turns it.",
  fill: "Click a region to fill it.",
  erase: "Drag to make cells unknown.",
  agent: "Click to place the agent.",
  pan: "Drag to move. Scroll or pinch to zoom.",
};

export function blankSheet() {
  const seen = Grid.filled({top: 0, left: 0, bottom: 240, right: 240}, UNKNOWN);
  return {cellM: 0.05, position: null, seen, truth: null, opaque: null};
}

export class Editor {
  sheet = blankSheet(); past = []; future = [];
  tool = "walk"; label = FLOOR; sizeM = 0.4; turned = false; showTruth = false;
  cells = metres => Math.max(1, Math.round(metres / this.sheet.cellM));

  // `on` has changed(), walk(cell) and refused(text).
  constructor(root, camera, on) {
    Object.assign(this, {root, on, pane: new Pane(root.querySelector("canvas"), camera, this)});
    this.readout = root.querySelector(".dar-readout");
    this.#buildPalette();
    onThemeChange(() => this.#buildPalette());
    for (const button of root.querySelectorAll("[data-tool]")) button.onclick = () => this.choose(button.dataset.tool);
    root.querySelector("[data-do=undo]").onclick = () => this.travel(this.past, this.future);
    root.querySelector("[data-do=redo]").onclick = () => this.travel(this.future, this.past);
    root.querySelector("[data-size]").oninput = ({target}) => { this.sizeM = Number(target.value); };
    document.addEventListener("keydown", event => this.#key(event));
  }

  choose(tool, label = this.label) {
    if (tool === "stamp" && !isObject(label)) label = classes.findIndex(({size}) => size);
    Object.assign(this, {tool, label});
    this.#refresh();
  }

  commit(sheet) {
    this.past.push(this.sheet);
    this.past.splice(0, this.past.length - Math.max(3, Math.min(200, HISTORY_CELLS / sheet.seen.data.length)));
    this.future = [];
    this.show(sheet);
    this.on.changed();
  }

  travel(from, to) {
    if (!from.length) return;
    to.push(this.sheet);
    this.show(from.pop());
    this.on.changed();
  }

  show(sheet) {
    this.sheet = sheet;
    this.pane.camera.cellM = sheet.cellM;
    this.choose(this.tool === "walk" && !sheet.truth ? "brush" : this.tool);
  }

  press(cell) {
    const {tool} = this;
    if (tool === "pan") return null;
    if (tool === "walk") return {end: at => this.on.walk(at)};
    if (tool === "fill") return {end: at => this.#fill(at)};
    if (tool === "agent") return {end: at => this.#change(spanning(at, at), sheet => { sheet.position = at; })};
    this.drag = [cell];
    const cancel = () => { this.drag = null; this.pane.redraw(); };
    const end = () => {
      const boxes = TOOLS[tool](this.drag, this);
      cancel();
      if (!boxes.length) return;
      const covered = boxes.reduce((all, [box]) => union(all, box), null);
      this.#change(tool === "erase" ? null : covered, ({seen}) => boxes.forEach(([box, label]) => seen.fillBox(box, label)));
    };
    return {move: at => this.drag.push(at), end, cancel};
  }

  hover(cell) {
    this.pointed = cell;
    const label = cell && this.sheet.seen.at(...cell), truth = cell && this.showTruth && this.sheet.truth?.at(...cell);
    const really = label === UNKNOWN && Number.isInteger(truth) && truth !== UNKNOWN ? ` (really ${nameOf(truth)})` : "";
    this.readout.textContent = cell ? nameOf(label) + really : "";
    this.pane.redraw();
  }

  draw(pane) {
    const {seen, truth, position} = this.sheet, {pen, camera: {zoom}} = pane;
    drawSquares(pane);
    if (truth && this.showTruth) drawGrid(pane, truth, "ghost");
    drawGrid(pane, seen, "seen");
    drawNames(pane, truth && this.showTruth ? truth : seen);
    const preview = this.drag ?? (this.pointed && [this.pointed]);
    pen.globalAlpha = this.drag ? 1 : 0.6;
    for (const [box, label] of (preview && TOOLS[this.tool]?.(preview, this)) || []) {
      pen.fillStyle = look().css[label] ?? look().muted;
      pen.fillRect(...pane.xy(box.top, box.left), (box.right - box.left) * zoom, (box.bottom - box.top) * zoom);
    }
    pen.globalAlpha = 1;
    drawAgent(pane, position);
  }

  // Commit a copy of the sheet that has been grown to hold `box`, and then edited.
  #change(box, edit) {
    const {seen, truth, opaque} = this.sheet, all = union(seen, box), {maxSide} = window.DAR;
    if (Math.max(all.bottom - all.top, all.right - all.left) > maxSide) {
      return this.on.refused(`A map can be ${maxSide} cells across at most. Paint nearer to the rest.`);
    }
    const sheet = {
      ...this.sheet, seen: seen.covering(box, UNKNOWN),
      truth: truth && truth.covering(box, OUTSIDE), opaque: opaque && opaque.covering(box, 1),
    };
    edit(sheet);
    this.commit(sheet);
  }

  #fill([row, col]) {
    if (!this.sheet.seen.has(row, col)) return;
    this.#change(null, ({seen}) => {
      for (const index of seen.region((row - seen.top) * seen.width + col - seen.left)) seen.data[index] = this.label;
    });
  }

  #key(event) {
    if (!this.root.offsetParent || event.target.matches("input:not([type=range], [type=checkbox]), textarea, select")) return;
    const key = event.key.toLowerCase(), command = event.ctrlKey || event.metaKey;
    if (command && (key === "y" || (key === "z" && event.shiftKey))) this.travel(this.future, this.past);
    else if (command && key === "z") this.travel(this.past, this.future);
    else if (!command && key === "r") { this.turned = !this.turned; this.pane.redraw(); }
    else return;
    event.preventDefault();
  }

  #buildPalette() {
    this.root.querySelector(".dar-palette").replaceChildren(...classes.map(({name}, label) => {
      const button = Object.assign(document.createElement("button"), {textContent: name, className: "dar-chip"});
      button.style.setProperty("--swatch", look().css[label]);
      button.onclick = () => this.choose(this.tool === "fill" ? "fill" : isObject(label) ? "stamp" : "brush", label);
      return button;
    }));
    this.#refresh();
  }

  #refresh() {
    const {root, tool} = this, usesLabel = ["brush", "stamp", "fill"].includes(tool);
    for (const button of root.querySelectorAll("[data-tool]")) button.ariaPressed = button.dataset.tool === tool;
    root.querySelectorAll(".dar-chip").forEach((chip, label) => { chip.ariaPressed = usesLabel && label === this.label; });
    root.querySelector("[data-tool=walk]").disabled = !this.sheet.truth;
    root.querySelector("[data-do=undo]").disabled = !this.past.length;
    root.querySelector("[data-do=redo]").disabled = !this.future.length;
    root.querySelector("[data-size]").parentNode.hidden = tool !== "brush" && tool !== "erase";
    root.querySelector("[data-hint]").textContent = HINTS[tool];
    this.pane.canvas.style.cursor = tool === "pan" ? "grab" : "crosshair";
    this.pane.redraw();
  }
}
