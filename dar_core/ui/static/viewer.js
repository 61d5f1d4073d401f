// A run as it streams in, and its result: the layers, the other samples, and x_t beside the guess at x_0.

import {checkedLayers} from "./chrome.js";
import {Grid, UNKNOWN, WALL, union} from "./grid.js";
import {drawAgent, drawFrontiers, drawGoal, drawGrid, drawNames, drawPath, drawRings, drawSquares, drawStep, thumbnail} from "./layers.js";
import {bitmap, look, nameOf, onThemeChange, remembered} from "./look.js";
import {Pane} from "./pane.js";
import {Player} from "./player.js";

export class Viewer {
  run = null; result = null; truth = null; sample = 0;

  // `on` has layers().
  constructor(root, camera, on) {
    Object.assign(this, {root, pane: new Pane(root.querySelector(".dar-stage canvas"), camera, this)});
    for (const name of ["readout", "caption", "strip", "inset"]) this[name] = root.querySelector(`.dar-${name}`);
    this.player = new Player(root.querySelector(".dar-player"), {moved: () => this.#refresh()});
    this.inset.onclick = () => { this.swapped = !this.swapped; this.#refresh(); };
    for (const box of root.querySelectorAll("[data-layer]")) box.onchange = () => { this.pane.redraw(); on.layers(); };
    onThemeChange(() => { this.#buildStrip(); this.#refresh(); });
  }

  get layers() { return checkedLayers(this.root); }

  // Whether the finished result is on show, not a step on the way to it.
  get finished() { return this.result && this.player.atEnd; }

  get extent() { return union(...(this.result?.samples ?? []).map(sample => remembered(sample, "extent", () => sample.extent))); }

  take(message) {
    if (message.run !== this.run?.run) {
      Object.assign(this, {run: message, result: null, sample: 0});
      this.player.reset(message.calls, message.levels);
    }
    this.result = message.result;
    this.#buildStrip();
    this.player.add(message.frames);
  }

  clear() {
    this.run = this.result = null;
    this.player.reset();
    this.#buildStrip();
    this.player.seek(0);
  }

  setTruth(truth) {
    this.truth = truth;
    this.root.querySelector("[data-layer=truth]").disabled = !truth;
    this.pane.redraw();
  }

  hover(cell) {
    const label = cell && this.finished ? this.result.samples[this.sample].at(...cell) : UNKNOWN;
    this.readout.textContent = label === UNKNOWN ? "" : `${this.run.seen.at(...cell) === UNKNOWN ? "imagined" : "seen"} ${nameOf(label)}`;
    const gap = ({position}) => Math.hypot(position[0] - cell[0], position[1] - cell[1]) * this.pane.camera.zoom;
    const pointed = cell && this.result?.frontiers.filter(each => gap(each) < 24).sort((a, b) => gap(a) - gap(b))[0];
    if (pointed !== this.pointed) this.pane.redraw();
    this.pointed = pointed;
  }

  draw(pane) {
    const {run, result, player: {frame}} = this;
    drawSquares(pane);
    if (!run) return;
    if (!this.finished) return drawStep(pane, run, frame, this.swapped);
    const sample = result.samples[this.sample], shown = new Set(this.layers);
    drawGrid(pane, sample, "imagined");
    if (shown.has("belief")) drawGrid(pane, result.glow, "glow");
    drawGrid(pane, run.seen, "seen");
    if (shown.has("truth")) {
      drawGrid(pane, remembered(this.truth, "walls", () => wallsOf(this.truth)), "ghost");
      drawRings(pane, this.truth, result.target, look().path, [4, 4]);
    }
    drawNames(pane, sample);
    if (shown.has("goal")) drawRings(pane, sample, result.target, look().belief);
    if (shown.has("frontiers")) drawFrontiers(pane, result.frontiers, result.zone, this.pointed);
    if (shown.has("path")) drawPath(pane, result.path);
    drawAgent(pane, result.position);
    if (shown.has("goal")) drawGoal(pane, result.goal);
  }

  #refresh() {
    const {frame, calls} = this.player, stepping = Boolean(frame && !this.finished);
    const [large, small] = this.swapped ? ["Noisy map xₜ", "Guess at x₀"] : ["Guess at x₀", "Noisy map xₜ"];
    this.inset.hidden = !stepping;
    this.caption.textContent = !stepping ? (this.result ? `Sample ${this.sample + 1} of ${this.result.samples.length}` : "")
      : `${large} · step ${frame.index + 1} of ${calls} · t = ${frame.t}${frame.afterJump ? " · after a jump" : ""}`;
    if (stepping) {
      const canvas = this.inset.querySelector("canvas"), image = this.swapped ? bitmap(frame.guess, "imagined") : bitmap(frame.noisy, "seen");
      [canvas.width, canvas.height] = [image.width, image.height];
      canvas.getContext("2d").drawImage(image, 0, 0);
      this.inset.querySelector("span").textContent = small;
    }
    [...this.strip.children].forEach((button, index) => { button.ariaPressed = index === this.sample; });
    this.pane.redraw();
  }

  #buildStrip() {
    const box = this.extent ?? this.run?.seen;
    this.strip.replaceChildren(...(this.result?.samples ?? []).map((sample, index) => {
      const button = Object.assign(document.createElement("button"), {title: `Sample ${index + 1}`, ariaLabel: `Sample ${index + 1}`});
      button.append(thumbnail(sample, this.run.seen, box));
      button.onclick = () => { this.sample = index; this.player.pause(); this.player.seek(Infinity); };
      return button;
    }));
  }
}

const wallsOf = ({top, left, height, width, data}) =>
  new Grid(top, left, height, width, data.map(label => (label === WALL ? WALL : UNKNOWN)));
