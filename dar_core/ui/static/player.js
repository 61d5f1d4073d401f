// The timeline of a run. It holds the frames, so playing and scrubbing never ask the server.

import {look, onThemeChange} from "./look.js";

const PLAY_MS = 4000;

export class Player {
  frames = []; levels = []; calls = 0; at = 0;

  // `on` has moved(). For a live episode it also has hungry(), true while more frames may come, interval() and chart().
  constructor(root, on) {
    Object.assign(this, {on, slider: root.querySelector("input"), chart: root.querySelector("canvas")});
    this.slider.ariaLabel = root.dataset.label;
    this.button = root.querySelector("[data-do=play]");
    this.button.onclick = () => (this.timer ? this.pause() : this.play());
    for (const [name, by] of [["back", -1], ["forward", 1]]) {
      root.querySelector(`[data-do=${name}]`).onclick = () => this.#scrub(this.at + by);
    }
    this.slider.oninput = () => {
      const call = Number(this.slider.value), now = this.frame?.index ?? 0, gaps = this.frames.map(({index}) => Math.abs(index - call));
      const closest = gaps.indexOf(Math.min(...gaps));
      this.#scrub(closest === this.at && Math.abs(call - now) === 1 ? this.at + call - now : closest); // an arrow key moves a frame
    };
    new ResizeObserver(() => this.#drawChart()).observe(this.chart);
    onThemeChange(() => this.#drawChart());
  }

  get frame() { return this.frames[this.at]; }
  get atEnd() { return this.at >= this.frames.length - 1; }

  reset(calls = 0, levels = []) {
    this.pause();
    Object.assign(this, {frames: [], calls, levels, at: 0});
    this.slider.max = Math.max(calls - 1, 0);
  }

  // Add frames. The player follows the newest, unless the user has gone back.
  add(frames) {
    const follow = this.atEnd, shown = this.frame?.index, known = new Set(this.frames.map(({index}) => index));
    this.frames = [...this.frames, ...frames.filter(({index}) => !known.has(index))].sort((a, b) => a.index - b.index);
    this.seek(follow ? this.frames.length - 1 : this.frames.findIndex(({index}) => index === shown));
  }

  // Lengthen a timeline that has a frame for every step.
  extend(count) {
    this.frames = Array.from({length: count}, (_, index) => ({index}));
    this.slider.max = Math.max(count - 1, 0);
    this.seek(this.at);
  }

  seek(at) {
    this.at = Math.max(Math.min(at, this.frames.length - 1), 0);
    this.slider.value = this.frame?.index ?? 0;
    this.slider.disabled = this.button.disabled = !this.frames.length;
    this.#drawChart();
    this.on.moved();
  }

  play() {
    this.pause();
    if (this.atEnd && !this.on.hungry?.()) this.seek(0);
    this.button.ariaPressed = true;
    this.timer = setInterval(() => {
      if (!this.atEnd) this.seek(this.at + 1);
      if (!this.on.hungry?.() && this.atEnd) this.pause();
    }, this.on.interval?.() ?? Math.min(PLAY_MS / this.frames.length, 200));
  }

  pause() {
    this.timer = clearInterval(this.timer);
    this.button.ariaPressed = false;
  }

  #scrub(at) {
    this.pause();
    if (at < this.frames.length) this.seek(at);
    else this.on.stepped?.();
  }

  // The noise level through the run. Each resampling jump is a rise, with a tick above it.
  #drawChart() {
    const {chart, levels} = this, pen = chart.getContext("2d"), {clientWidth: width, clientHeight: height} = chart;
    [chart.width, chart.height] = [width * devicePixelRatio, height * devicePixelRatio];
    pen.scale(devicePixelRatio, devicePixelRatio);
    this.on.chart?.(pen, width, height);
    if (!levels.length) return;
    const x = index => index / Math.max(levels.length - 1, 1) * width, area = new Path2D(`M0 ${height}`);
    levels.forEach((t, index) => area.lineTo(x(index), height - (height - 5) * t / levels[0]));
    area.lineTo(width, height);
    Object.assign(pen, {fillStyle: look().muted, globalAlpha: 0.25});
    pen.fill(area);
    pen.save();
    pen.clip(area);
    Object.assign(pen, {fillStyle: look().accent, globalAlpha: 0.5});
    pen.fillRect(0, 0, (this.frame?.index ?? 0) / Math.max(this.calls - 1, 1) * width, height);
    pen.restore();
    Object.assign(pen, {fillStyle: "#e69f00", globalAlpha: 1});
    levels.forEach((t, index) => t > levels[index - 1] && pen.fillRect(x(index - 0.5) - 0.75, 0, 1.5, 4));
  }
}
