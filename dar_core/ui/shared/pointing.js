// Mouse, touch and keys on a pane, as strokes, taps and moves of the view.

/** @import { Cell } from "./messages.d.ts" */
/** @import { Pane, Stroke } from "./pane.js" */

/** @type {Record<string, Cell>} */
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
/** @type {Record<string, number>} */
const ZOOMS = { "+": 1.4, "=": 1.4, "-": 1 / 1.4 };
const [KEY_STEP_PX, KEY_PAN_PX, TAP_PX] = [8, 40, 8];

/** @type {(a: MouseEvent, b: MouseEvent) => number} */
const apart = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);

let strokeEndedAt = -Infinity;
/** Milliseconds since a stroke on any pane ended, and below 0 during one. */
export const sinceStroke = () => performance.now() - strokeEndedAt;

export class Pointing {
  /** The keyboard's pointer. @type {Cell | null} */
  cursor = null;
  /** @type {Stroke | null} */
  #stroke = null;
  /** The press that may still prove to be a tap. @type {PointerEvent | null} */
  #still = null;
  /** @type {Map<number, PointerEvent>} */
  #pointers = new Map();

  /** @param {Pane} pane */
  constructor(pane) {
    this.pane = pane;
    const { canvas } = pane;
    canvas.tabIndex = 0;
    canvas.onpointerdown = (event) => this.#down(event);
    canvas.onpointermove = (event) => this.#move(event);
    canvas.onpointerup = (event) => this.#up(event, "end");
    canvas.onpointercancel = (event) => this.#up(event, "cancel");
    canvas.onpointerleave = () => pane.owner.hover?.(null);
    canvas.onkeydown = (event) => this.#key(event);
    canvas.onblur = () => this.#letGo();
    canvas.oncontextmenu = (event) => event.preventDefault();
    canvas.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
  }

  /** @param {MouseEvent} event @returns {Cell} */
  #point({ clientX, clientY }) {
    const { centre, zoom } = this.pane.viewport;
    const { left, top, width, height } = this.pane.canvas.getBoundingClientRect();
    return [centre[0] + (clientY - top - height / 2) / zoom, centre[1] + (clientX - left - width / 2) / zoom];
  }

  /** @param {MouseEvent} event */
  #cell(event) {
    return /** @type {Cell} */ (this.#point(event).map(Math.floor));
  }

  /** @param {WheelEvent} event */
  #wheel(event) {
    event.preventDefault();
    this.pane.viewport.steer(Math.exp(-event.deltaY * (event.ctrlKey ? 0.01 : 0.002)), this.#point(event));
  }

  /** @param {PointerEvent} event */
  #down(event) {
    const { canvas, owner } = this.pane;
    this.cursor = null;
    canvas.setPointerCapture(event.pointerId);
    this.#pointers.set(event.pointerId, event);
    this.#finish("cancel"); // a second finger makes it a pinch
    const plain = this.#pointers.size === 1 && event.button === 0 && !event.shiftKey;
    if (plain) this.#begin(this.#cell(event));
    this.#still = plain && !this.#stroke ? event : null;
    owner.hover?.(this.#cell(event));
  }

  /** @param {PointerEvent} event */
  #move(event) {
    const { viewport, owner } = this.pane;
    const before = this.#pointers.get(event.pointerId);
    if (this.#still && apart(this.#still, event) < TAP_PX) return;
    this.#still = null;
    if (this.#stroke) this.#stroke.move(this.#cell(event));
    else if (before) {
      this.#pointers.set(event.pointerId, event);
      const other = [...this.#pointers.values()].find((pointer) => pointer !== event);
      if (other) viewport.steer((apart(event, other) || 1) / (apart(before, other) || 1), this.#point(other));
      const share = 1 / this.#pointers.size;
      viewport.steer(1, undefined, (event.clientX - before.clientX) * share, (event.clientY - before.clientY) * share);
    }
    owner.hover?.(this.#cell(event));
  }

  /** @param {PointerEvent} event @param {"end" | "cancel"} how */
  #up(event, how) {
    this.#pointers.delete(event.pointerId);
    if (this.#still && how === "end") this.pane.owner.tap?.(this.#cell(event));
    this.#still = null;
    this.#finish(how);
  }

  /** Arrows move a pointer, or with Shift the view. Space begins and ends a stroke, and + and - zoom. @param {KeyboardEvent} event */
  #key(event) {
    const { viewport, owner } = this.pane;
    const [arrow, zoom] = [ARROWS[event.key], ZOOMS[event.key]];
    if (event.ctrlKey || event.metaKey || event.altKey || !(arrow || zoom || [" ", "Escape"].includes(event.key)))
      return;
    event.preventDefault();
    if (event.key === "Escape") this.#letGo();
    else if (zoom) viewport.steer(zoom, this.cursor ?? undefined);
    else if (arrow && (event.shiftKey || !owner.tap))
      viewport.steer(1, undefined, -KEY_PAN_PX * arrow[1], -KEY_PAN_PX * arrow[0]);
    else if (owner.tap) this.#useCursor(arrow);
  }

  /** @param {Cell | undefined} arrow */
  #useCursor(arrow) {
    const { viewport, owner } = this.pane;
    const step = Math.ceil(KEY_STEP_PX / viewport.zoom);
    const cursor = /** @type {Cell} */ (
      (this.cursor ?? viewport.centre).map((at, axis) => Math.floor(at) + (arrow?.[axis] ?? 0) * step)
    );
    this.cursor = cursor;
    if (arrow) this.#stroke?.move(cursor);
    else if (this.#stroke) this.#finish("end");
    else {
      this.#begin(cursor);
      if (!this.#stroke) owner.tap?.(cursor);
    }
    owner.hover?.(cursor);
    this.pane.redraw();
  }

  #letGo() {
    if (!this.cursor) return;
    this.#finish("cancel");
    this.cursor = null;
    this.pane.owner.hover?.(null);
    this.pane.redraw();
  }

  /** @param {Cell} cell */
  #begin(cell) {
    this.#stroke = this.pane.owner.press?.(cell) ?? null;
    if (this.#stroke) strokeEndedAt = Infinity;
  }

  /** @param {"end" | "cancel"} how */
  #finish(how) {
    const stroke = this.#stroke;
    if (stroke) strokeEndedAt = performance.now();
    this.#stroke = null;
    stroke?.[how]();
  }
}
