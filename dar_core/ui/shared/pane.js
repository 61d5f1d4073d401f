// A canvas that looks at the sheet through a viewport. It redraws only when asked, and remembers what it drew.

/** @import { Item } from "../drawing/types.d.ts" */
/** @import { Cell } from "./messages.d.ts" */
/** @import { Viewport } from "./viewport.js" */
import { paint, paintScales } from "./painter.js";
import { Plans } from "./plans.js";
import { Pointing } from "./pointing.js";
import { store } from "./state.js";
import { onThemeChange, theme } from "./theme.js";

const BAR_METRES = [0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500];

/** @typedef {{move(cell: Cell): void, end(): void, cancel(): void}} Stroke */
/**
 * A press for which `press` has no stroke is a tap if it stays still, and otherwise pans.
 * @typedef {{draw(pane: Pane): void, hover?(cell: Cell | null): void, press?(cell: Cell): Stroke | null, tap?(cell: Cell): void}} Owner
 */

export class Pane {
  #pending = 0;
  /** What is on show, in the order that it was drawn. @type {Item[]} */
  items = [];
  /** The middle and the width of each tag so far. @type {number[][]} */
  tags = [];
  plans = new Plans(() => this.redraw());
  /** The box that the viewport was last fitted to. @type {unknown} */
  #box = null;

  /** @param {HTMLCanvasElement} canvas @param {Viewport} viewport @param {Owner} owner */
  constructor(canvas, viewport, owner) {
    this.canvas = canvas;
    this.viewport = viewport;
    this.owner = owner;
    this.pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    this.pointing = new Pointing(this);
    viewport.panes.push(this);
    new ResizeObserver(() => (viewport.box && !viewport.steered ? viewport.fit(viewport.box) : this.redraw())).observe(
      canvas,
    );
    onThemeChange(() => this.redraw());
    store.watch(["look"], () => this.redraw());
  }

  get look() {
    return store.state.look;
  }

  /** @param {Item} item */
  add(item) {
    this.items.push(item);
    paint(this, item);
  }

  /** A sheet point in the pane's pixels. @type {(row: number, col: number) => [x: number, y: number]} */
  xy = (row, col) => {
    const { centre, zoom } = this.viewport;
    return [this.width / 2 + (col - centre[1]) * zoom, this.height / 2 + (row - centre[0]) * zoom];
  };

  width = 0;
  height = 0;

  /** @param {Cell} cell */
  middle([row, col]) {
    return this.xy(row + 0.5, col + 0.5);
  }

  redraw() {
    this.#pending ||= requestAnimationFrame(() => {
      this.#pending = 0;
      const { canvas, viewport } = this;
      [this.width, this.height] = [canvas.clientWidth, canvas.clientHeight];
      if (!this.width) return;
      this.#clear();
      this.items = [];
      this.owner.draw(this);
      const held = this.plans.finish(this.items, viewport.cellM, this.#box !== viewport.box);
      this.#box = viewport.box;
      if (held) this.#clear();
      for (const item of held ?? []) paint(this, item);
      paintScales(this, held ?? this.items);
      this.#scaleBar();
      if (this.pointing.cursor) this.#crosshair(this.pointing.cursor);
    });
  }

  /** A line that shows on any ground. @param {Path2D} path @param {string} colour @param {number} width */
  outline(path, colour, width, dashed = false) {
    const { pen } = this;
    Object.assign(pen, { strokeStyle: theme().paper + (dashed ? "80" : ""), lineWidth: width + 2 }).stroke(path);
    pen.setLineDash(dashed ? [4, 4 + 0.7 * width] : []);
    Object.assign(pen, { strokeStyle: colour, lineWidth: width }).stroke(path);
    pen.setLineDash([]);
  }

  #clear() {
    const { canvas, pen } = this;
    const [width, height] = [this.width, this.height].map((side) => Math.floor(side * devicePixelRatio));
    if (width === canvas.width && height === canvas.height) pen.reset();
    else Object.assign(canvas, { width, height });
    pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(pen, { lineJoin: "round", lineCap: "round" });
    this.tags = [];
    this.plans.begin();
    this.#metreLines();
  }

  #metreLines() {
    const step = this.viewport.zoom / this.viewport.cellM;
    if (step < 8) return;
    const [left, top] = this.xy(0, 0);
    this.pen.fillStyle = theme().lines;
    for (let x = left % step; x < this.width; x += step) this.pen.fillRect(Math.round(x), 0, 1, this.height);
    for (let y = top % step; y < this.height; y += step) this.pen.fillRect(0, Math.round(y), this.width, 1);
  }

  /** @param {Cell} cell */
  #crosshair(cell) {
    const [x, y] = this.middle(cell);
    this.outline(new Path2D(`M${x - 9} ${y}h18M${x} ${y - 9}v18`), theme().accent, 2);
  }

  #scaleBar() {
    const { pen, viewport } = this;
    const perMetre = viewport.zoom / viewport.cellM;
    const metres = BAR_METRES.find((length) => length * perMetre > 36) ?? 1000;
    const [end, y] = [12 + metres * perMetre, this.height - 12];
    this.outline(new Path2D(`M12 ${y - 4}v4H${end}v-4`), theme().ink, 1.5);
    Object.assign(pen, {
      font: `500 11px ${theme().font}`,
      textAlign: "left",
      textBaseline: "alphabetic",
      lineWidth: 4,
    });
    Object.assign(pen, { strokeStyle: theme().paper, fillStyle: theme().ink });
    pen.strokeText(`${metres} m`, end + 6, y + 1);
    pen.fillText(`${metres} m`, end + 6, y + 1);
  }
}
