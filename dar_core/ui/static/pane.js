// A canvas that looks at the sheet through a camera. It zooms and pans, and redraws only when asked.

import {look, onThemeChange} from "./look.js";

const ZOOM_RANGE = [0.03, 60];
const ARROWS = {ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1]};
const ZOOMS = {"+": 1.4, "=": 1.4, "-": 1 / 1.4}, KEY_STEP_PX = 8;
const BAR_METRES = [0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500];

// The sheet point at the middle of the view, and pixels a cell. Panes that share a camera move together.
export class Camera {
  row = 0; col = 0; zoom = 2; cellM = 0.05; panes = [];
  steered = false; // whether the user has moved it since the last fit

  fit(box) {
    this.box = box;
    const shown = this.panes.map(({canvas}) => canvas).filter(({clientWidth}) => clientWidth);
    if (!shown.length) return;
    const [clientWidth, clientHeight] = ["clientWidth", "clientHeight"].map(side => Math.min(...shown.map(canvas => canvas[side])));
    this.zoom = Math.min(clientWidth / (box.right - box.left), (clientHeight - 24) / (box.bottom - box.top));
    [this.row, this.col, this.steered] = [(box.top + box.bottom) / 2, (box.left + box.right) / 2, false];
    this.moved();
  }

  // Zoom by `factor` about a sheet point, then shift by pixels.
  steer(factor, [row, col] = [this.row, this.col], right = 0, down = 0) {
    const zoom = Math.min(Math.max(this.zoom * factor, ZOOM_RANGE[0]), ZOOM_RANGE[1]);
    this.row = row + ((this.row - row) * this.zoom - down) / zoom;
    this.col = col + ((this.col - col) * this.zoom - right) / zoom;
    [this.zoom, this.steered] = [zoom, true];
    this.moved();
  }

  moved() { this.panes.forEach(pane => pane.redraw()); }
}

export class Pane {
  // `owner` has draw(pane), and may have hover(cell) and press(cell). press returns {move, end, cancel}, or null to pan.
  constructor(canvas, camera, owner) {
    Object.assign(this, {canvas, camera, owner, pen: canvas.getContext("2d"), pointers: new Map()});
    camera.panes.push(this);
    new ResizeObserver(() => (camera.box && !camera.steered ? camera.fit(camera.box) : this.redraw())).observe(canvas);
    onThemeChange(() => this.redraw());
    canvas.addEventListener("pointerdown", event => this.#down(event));
    canvas.addEventListener("pointermove", event => this.#move(event));
    canvas.addEventListener("pointerup", event => this.#up(event, "end"));
    canvas.addEventListener("pointercancel", event => this.#up(event, "cancel"));
    canvas.addEventListener("pointerleave", () => owner.hover?.(null));
    canvas.tabIndex = 0;
    canvas.addEventListener("keydown", event => this.#key(event));
    canvas.addEventListener("blur", () => this.#letGo());
    canvas.addEventListener("contextmenu", event => event.preventDefault());
    canvas.addEventListener("wheel", event => {
      event.preventDefault();
      camera.steer(Math.exp(-event.deltaY * (event.ctrlKey ? 0.01 : 0.002)), this.#point(event));
    }, {passive: false});
  }

  // A sheet point in the pane's pixels, as [x, y].
  xy(row, col) {
    const {camera, canvas} = this;
    return [canvas.clientWidth / 2 + (col - camera.col) * camera.zoom, canvas.clientHeight / 2 + (row - camera.row) * camera.zoom];
  }

  middle([row, col]) { return this.xy(row + 0.5, col + 0.5); }

  redraw() {
    this.pending ||= requestAnimationFrame(() => {
      this.pending = 0;
      const {canvas, pen} = this, ratio = devicePixelRatio;
      const [width, height] = [canvas.clientWidth, canvas.clientHeight].map(side => Math.floor(side * ratio));
      if (width === canvas.width && height === canvas.height) pen.reset();
      else Object.assign(canvas, {width, height});
      pen.scale(ratio, ratio);
      pen.lineJoin = pen.lineCap = "round";
      this.owner.draw(this);
      this.#scaleBar();
      if (this.cursor) this.#crosshair();
    });
  }

  // Arrows move a pointer, or with Shift the view. Space begins and ends a stroke, and + and - zoom.
  #key(event) {
    const {camera, owner} = this, arrow = ARROWS[event.key], zoom = ZOOMS[event.key];
    if (event.ctrlKey || event.metaKey || event.altKey || !(arrow || zoom || event.key === " " || event.key === "Escape")) return;
    event.preventDefault();
    if (event.key === "Escape") return this.#letGo();
    if (zoom) return camera.steer(zoom, this.cursor ?? undefined);
    if (arrow && (event.shiftKey || !owner.press)) return camera.steer(1, undefined, -40 * arrow[1], -40 * arrow[0]);
    this.cursor ??= [Math.floor(camera.row), Math.floor(camera.col)];
    if (arrow) {
      this.cursor = this.cursor.map((at, axis) => at + arrow[axis] * Math.ceil(KEY_STEP_PX / camera.zoom));
      this.gesture?.move?.(this.cursor);
    } else {
      const begun = this.gesture;
      this.gesture ??= owner.press?.(this.cursor);
      if (begun || !this.gesture?.move) this.#finish("end", this.cursor);
    }
    owner.hover?.(this.cursor);
    this.redraw();
  }

  #letGo() {
    if (!this.cursor) return;
    this.#finish("cancel");
    this.cursor = null;
    this.owner.hover?.(null);
    this.redraw();
  }

  #finish(how, cell) {
    const {gesture} = this;
    this.gesture = null;
    gesture?.[how]?.(cell);
  }

  #crosshair() {
    const [x, y] = this.middle(this.cursor), cross = new Path2D(`M${x - 9} ${y}h18M${x} ${y - 9}v18`);
    for (const [strokeStyle, lineWidth] of [[look().paper, 4], [look().accent, 2]]) Object.assign(this.pen, {strokeStyle, lineWidth}).stroke(cross);
  }

  #scaleBar() {
    const {pen, camera} = this, perMetre = camera.zoom / camera.cellM, y = this.canvas.clientHeight - 12;
    const metres = BAR_METRES.find(length => length * perMetre > 36) ?? 1000, end = 12 + metres * perMetre;
    const bar = new Path2D(`M12 ${y - 4}v4H${end}v-4`);
    Object.assign(pen, {font: `500 11px ${look().font}`, textAlign: "left", strokeStyle: look().paper, lineWidth: 4});
    pen.stroke(bar);
    pen.strokeText(`${metres} m`, end + 6, y + 1);
    Object.assign(pen, {strokeStyle: look().ink, fillStyle: look().ink, lineWidth: 1.5});
    pen.stroke(bar);
    pen.fillText(`${metres} m`, end + 6, y + 1);
  }

  #point({clientX, clientY}) {
    const {camera} = this, {left, top, width, height} = this.canvas.getBoundingClientRect();
    return [camera.row + (clientY - top - height / 2) / camera.zoom, camera.col + (clientX - left - width / 2) / camera.zoom];
  }

  #cell(event) { return this.#point(event).map(Math.floor); }

  #down(event) {
    this.cursor = null;
    this.canvas.setPointerCapture(event.pointerId);
    this.pointers.set(event.pointerId, event);
    this.gesture?.cancel?.(); // a second finger makes it a pinch
    const plain = this.pointers.size === 1 && event.button === 0 && !event.shiftKey;
    this.gesture = plain ? this.owner.press?.(this.#cell(event)) : null;
    this.owner.hover?.(this.#cell(event));
  }

  #move(event) {
    const before = this.pointers.get(event.pointerId);
    if (before) this.pointers.set(event.pointerId, event);
    if (this.gesture) this.gesture.move?.(this.#cell(event));
    else if (before) {
      const other = [...this.pointers.values()].find(pointer => pointer !== event);
      const gap = pointer => Math.hypot(pointer.clientX - other.clientX, pointer.clientY - other.clientY) || 1;
      const [right, down] = [event.clientX - before.clientX, event.clientY - before.clientY];
      if (other) this.camera.steer(gap(event) / gap(before), this.#point(other), 0, 0);
      this.camera.steer(1, undefined, right / this.pointers.size, down / this.pointers.size);
    }
    this.owner.hover?.(this.#cell(event));
  }

  #up(event, how) {
    this.pointers.delete(event.pointerId);
    this.#finish(how, this.#cell(event));
  }
}
