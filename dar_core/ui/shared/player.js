// A timeline with its buttons. The page holds every frame, so playing and scrubbing never run the network.

/** @import { Keyframe, Timeline } from "./messages.d.ts" */
import { button, find, onClicks, press } from "./dom.js";
import { onThemeChange, theme } from "./theme.js";

const [PLAY_MS, SLOWEST_MS] = [4000, 200];

/** @typedef {(pen: CanvasRenderingContext2D, width: number, height: number) => void} Chart */

/** The controls alone. Their owner knows where it is, and is told what the user wants. */
export class PlayerControls {
  /** @param {HTMLElement} root @param {{toggle(): void, step(by: number): void, scrub(value: number): void, chart: Chart}} owner */
  constructor(root, owner) {
    this.root = root;
    this.owner = owner;
    this.slider = find(root, "input");
    this.canvas = find(root, "canvas");
    this.slider.ariaLabel = root.dataset.label ?? "";
    this.slider.oninput = () => owner.scrub(Number(this.slider.value));
    onClicks(root, { play: () => owner.toggle(), back: () => owner.step(-1), forward: () => owner.step(1) });
    new ResizeObserver(() => this.#draw()).observe(this.canvas);
    onThemeChange(() => this.#draw());
  }

  /** @param {{value: number, length: number, playing: boolean}} position */
  show({ value, length, playing }) {
    Object.assign(this.slider, { max: Math.max(length - 1, 0), value, disabled: !length });
    for (const name of ["back", "play", "forward"]) button(this.root, name).disabled = !length;
    press(button(this.root, "play"), playing);
    this.#draw();
  }

  #draw() {
    const { canvas } = this;
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    const { clientWidth: width, clientHeight: height } = canvas;
    [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    pen.scale(devicePixelRatio, devicePixelRatio);
    this.owner.chart(pen, width, height);
  }
}

/** Plays a denoising run. It follows the newest frame, unless the user has gone back. */
export class DenoisingPlayer {
  /** @type {Timeline | null} */
  timeline = null;
  /** @type {Keyframe[]} */
  frames = [];
  at = 0;
  #timer = 0;

  /** @param {HTMLElement} root @param {() => void} moved */
  constructor(root, moved) {
    this.moved = moved;
    this.controls = new PlayerControls(root, this);
  }

  /** @returns {Keyframe | undefined} */
  get frame() {
    return this.frames[this.at];
  }

  get atEnd() {
    return this.at >= this.frames.length - 1;
  }

  /** @param {Timeline | null} timeline @param {Keyframe[]} frames */
  load(timeline, frames) {
    const follows = this.atEnd || timeline !== this.timeline;
    if (timeline !== this.timeline) this.#pause();
    Object.assign(this, { timeline, frames });
    this.#seek(follows ? Infinity : this.at);
  }

  toggle() {
    if (this.#timer) return this.step(0);
    this.#timer = window.setInterval(
      () => (this.at + 2 < this.frames.length ? this.#seek(this.at + 1) : this.step(1)),
      Math.min(PLAY_MS / this.frames.length, SLOWEST_MS),
    );
    this.#seek(this.atEnd ? 0 : this.at);
  }

  /** @param {number} by */
  step(by) {
    this.#pause();
    this.#seek(this.at + by);
  }

  /** To the frame nearest a network call. An arrow key asks for the next call, and gets the next frame. @param {number} call */
  scrub(call) {
    const gaps = this.frames.map(({ index }) => Math.abs(index - call));
    const by = call - (this.frame?.index ?? 0);
    this.step(Math.abs(by) === 1 ? by : gaps.indexOf(Math.min(...gaps)) - this.at);
  }

  /** The noise level through the run. Each resampling jump is a rise, with a tick above it. @type {Chart} */
  chart = (pen, width, height) => {
    if (!this.timeline) return;
    const { levels, calls } = this.timeline;
    const x = (/** @type {number} */ index) => (index / Math.max(levels.length - 1, 1)) * width;
    const area = new Path2D(`M0 ${height}`);
    for (const [index, t] of levels.entries()) area.lineTo(x(index), height - ((height - 5) * t) / levels[0]);
    area.lineTo(width, height);
    pen.fillStyle = "#e69f00";
    for (const [index, t] of levels.entries())
      if (t > levels[index - 1]) pen.fillRect(x(index - 0.5) - 0.75, 0, 1.5, 4);
    Object.assign(pen, { fillStyle: theme().muted, globalAlpha: 0.25 }).fill(area);
    pen.clip(area);
    Object.assign(pen, { fillStyle: theme().accent, globalAlpha: 0.5 });
    pen.fillRect(0, 0, ((this.frame?.index ?? 0) / Math.max(calls - 1, 1)) * width, height);
  };

  #pause() {
    clearInterval(this.#timer);
    this.#timer = 0;
  }

  /** @param {number} at */
  #seek(at) {
    this.at = Math.max(Math.min(at, this.frames.length - 1), 0);
    const length = this.frames.length && (this.timeline?.calls ?? 0);
    this.controls.show({ value: this.frame?.index ?? 0, length, playing: Boolean(this.#timer) });
    this.moved();
  }
}
