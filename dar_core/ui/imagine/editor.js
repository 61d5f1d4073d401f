// The seen map, which the user paints: its tools and its palette.

/** @import { Box, Cell, Sheet } from "../shared/messages.d.ts" */
/** @import { MapInUse } from "../shared/shapes.d.ts" */
/** @import { Status } from "../shared/status.js" */
/** @import { Viewport } from "../shared/viewport.js" */
import { DAR, FIRST_OBJECT, isObject, nameOf, UNKNOWN } from "../shared/constants.js";
import { bindField, button, find, findAll, make, onKey, press } from "../shared/dom.js";
import { boxOf, distance, indexOf, joined, labelAt, spanning } from "../shared/grid.js";
import { drawAgent, drawGrid, drawNames } from "../shared/layers.js";
import { Pane } from "../shared/pane.js";
import { editedMap, mapHistory, store } from "../shared/state.js";
import { onThemeChange, theme } from "../shared/theme.js";
import { flooded, grown, painted, patchesOf, reachOf, TOOLS } from "./painting.js";

/** @type {Record<string, string>} */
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

/** @param {string} tool */
function choose(tool, label = store.state.pen.label) {
  store.amend("pen", { tool, label: tool === "stamp" && !isObject(label) ? FIRST_OBJECT : label });
}

/** Whether the sheet may grow to hold this. @param {Box | null} reach */
function fits(reach) {
  const { top, left, bottom, right } = joined(boxOf(store.state.map.sheet.seen), reach);
  return Math.max(bottom - top, right - left) <= DAR.maxSide;
}

export class Editor {
  /** @type {Cell[] | null} */
  #drag = null;
  /** @type {Cell | null} */
  #pointed = null;

  /**
   * @param {HTMLElement} root @param {Viewport} viewport @param {Status} status
   * @param {{walk(to: Cell): void, sketch(map: (() => MapInUse) | null): void}} tell
   */
  constructor(root, viewport, status, tell) {
    this.root = root;
    this.status = status;
    this.tell = tell;
    this.pane = new Pane(find(root, "canvas"), viewport, this);
    this.chips = DAR.classes.map(({ name }, label) => {
      const onclick = () =>
        choose(store.state.pen.tool === "fill" ? "fill" : isObject(label) ? "stamp" : "brush", label);
      return make("button", { className: "dar-chip", onclick }, name);
    });
    find(root, "div", ".dar-palette").append(...this.chips);
    for (const each of findAll(root, "button", "[data-tool]")) each.onclick = () => choose(each.dataset.tool ?? "");
    button(root, "reveal").onclick = () => this.#edit(null, (sheet) => ({ ...sheet, seen: sheet.truth ?? sheet.seen }));
    bindField(find(root, "input", "[data-size]"), "pen", "sizeM");
    onKey(root, (event) => {
      const turning =
        event.key.toLowerCase() === "r" &&
        !event.ctrlKey &&
        !event.metaKey &&
        !(event.target instanceof HTMLSelectElement);
      if (turning) store.amend("pen", { turned: !store.state.pen.turned });
      return turning;
    });
    store.watch(["pen", "map", "imagineView"], () => this.#refresh());
    onThemeChange(() => this.#refresh());
  }

  /** Only a whole home can be walked in. */
  get #pen() {
    const { pen, map } = store.state;
    return pen.tool === "walk" && !map.sheet.truth ? { ...pen, tool: "brush" } : pen;
  }

  get #truth() {
    return store.state.imagineView.layers.truth ? store.state.map.sheet.truth : null;
  }

  /** @param {Cell} cell */
  press(cell) {
    if (!(this.#pen.tool in TOOLS)) return null;
    const drag = [cell];
    /** @type {{from: MapInUse, length: number, map: MapInUse} | undefined} */
    let made;
    /** The map with the stroke so far, which is the same one for as long as the pointer rests. */
    const sketched = () => {
      const from = store.state.map;
      if (made?.from === from && made.length === drag.length) return made.map;
      const patches = patchesOf(from.sheet, drag, this.#pen);
      const map = patches.length && fits(reachOf(patches)) ? editedMap(painted(from.sheet, patches)) : from;
      made = { from, length: drag.length, map };
      return map;
    };
    const cancel = () => {
      this.#drag = null;
      this.tell.sketch(null);
      this.pane.redraw();
    };
    const end = () => {
      const patches = patchesOf(store.state.map.sheet, drag, this.#pen);
      const map = sketched();
      this.tell.sketch(() => map);
      if (patches.length) this.#commit(reachOf(patches), () => map);
      cancel();
    };
    const move = (/** @type {Cell} */ at) => {
      if (distance(at, drag[drag.length - 1])) drag.push(at);
      this.tell.sketch(sketched);
    };
    this.#drag = drag;
    this.tell.sketch(sketched);
    return { move, end, cancel };
  }

  /** @param {Cell} cell */
  tap(cell) {
    const { tool, label } = this.#pen;
    const box = spanning(cell, cell);
    if (tool === "walk") this.tell.walk(cell);
    if (tool === "agent") this.#edit(box, (sheet) => ({ ...grown(sheet, box), position: cell }));
    if (tool === "fill" && indexOf(store.state.map.sheet.seen, cell) >= 0)
      this.#edit(null, (sheet) => flooded(sheet, cell, label));
  }

  /** @param {Cell | null} cell */
  hover(cell) {
    this.#pointed = cell;
    const readout = find(this.root, "span", ".dar-readout");
    readout.textContent = "";
    this.pane.redraw();
    if (!cell) return;
    const label = labelAt(store.state.map.sheet.seen, cell);
    const hidden = label === UNKNOWN && this.#truth ? labelAt(this.#truth, cell) : UNKNOWN;
    readout.append(
      nameOf(label),
      hidden === UNKNOWN ? "" : ` (really ${nameOf(hidden)})`,
      make("small", {}, ` row ${cell[0]}, column ${cell[1]}`),
    );
  }

  /** @param {Pane} pane */
  draw(pane) {
    const { sheet } = store.state.map;
    const { pen, viewport } = pane;
    if (this.#truth) drawGrid(pane, this.#truth, "truth");
    drawGrid(pane, sheet.seen, "seen");
    drawNames(pane, this.#truth ?? sheet.seen);
    const preview = this.#drag ?? (this.#pointed && [this.#pointed]);
    pen.globalAlpha = this.#drag ? 1 : 0.6;
    for (const [box, label] of preview ? patchesOf(sheet, preview, this.#pen) : []) {
      pen.fillStyle = theme().classes[label] ?? theme().muted;
      pen.fillRect(
        ...pane.xy(box.top, box.left),
        (box.right - box.left) * viewport.zoom,
        (box.bottom - box.top) * viewport.zoom,
      );
    }
    pen.globalAlpha = 1;
    drawAgent(pane, sheet.position);
  }

  /** @param {Box | null} reach what the sheet must grow to hold @param {(sheet: Sheet) => Sheet} change */
  #edit(reach, change) {
    this.#commit(reach, () => editedMap(change(store.state.map.sheet)));
  }

  /** @param {Box | null} reach @param {() => MapInUse} edited */
  #commit(reach, edited) {
    if (fits(reach)) mapHistory.commit({ map: edited() });
    else this.status.say(`A map can be ${DAR.maxSide} cells across at most. Paint nearer to the rest.`, "problem");
  }

  #refresh() {
    const { root } = this;
    const { tool, label } = this.#pen;
    const { truth } = store.state.map.sheet;
    for (const each of findAll(root, "button", "[data-tool]")) press(each, each.dataset.tool === tool);
    for (const [index, chip] of this.chips.entries()) {
      press(chip, index === label && ["brush", "stamp", "fill"].includes(tool));
      chip.style.setProperty("--swatch", theme().classes[index]);
    }
    find(root, "button", "[data-tool=walk]").disabled = button(root, "reveal").hidden = !truth;
    find(root, "label", ":has([data-size])").hidden = tool !== "brush" && tool !== "erase";
    find(root, "span", "[data-hint]").textContent = HINTS[tool];
    this.pane.canvas.dataset.use = tool === "pan" ? "pan" : tool in TOOLS ? "paint" : "tap";
    this.pane.redraw();
  }
}
