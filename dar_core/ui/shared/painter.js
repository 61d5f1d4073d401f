// Items drawn on a pane. drawing/painter.py draws the same items in files.

/** @import { Affine, Dots, Heat, Home, Ink, Item, Mark, Pin, Ring, Screened, Tag } from "../drawing/types.d.ts" */
/** @import { Cell } from "./messages.d.ts" */
/** @import { Pane } from "./pane.js" */
/** @import { Plan } from "./plans.js" */
import { DAR } from "./constants.js";
import { planOf } from "./plans.js";
import { bitmap, colourOf, theme } from "./theme.js";

const PEN_PX = [0.6, 1.7];
const [SCALE_PX, SCALE_ROW_PX] = [56, 19];

/** @param {Pane} pane @param {Item} item */
export function paint(pane, item) {
  pane.pen.save();
  /** @type {(pane: Pane, item: any) => void} */ ({ home, heat, line, ring, dots, pin, tag }[item.kind])(pane, item);
  pane.pen.restore();
}

/** Run `draw` in a grid's own cells. It is told how many pixels one is. @param {Pane} pane @param {Affine} toSheet @param {(zoom: number) => void} draw */
function inCells(pane, [[a, b, top], [c, d, left]], draw) {
  const { zoom } = pane.viewport;
  pane.pen.save();
  pane.pen.transform(d * zoom, b * zoom, c * zoom, a * zoom, ...pane.xy(top, left));
  draw(zoom * Math.hypot(a, b));
  pane.pen.restore();
}

/** @param {Pane} pane @param {Affine} toSheet @param {OffscreenCanvas} image */
function cells(pane, toSheet, image, { smooth = false, at = [0, 0] } = {}) {
  inCells(pane, toSheet, (zoom) => {
    pane.pen.imageSmoothingEnabled = smooth || zoom * devicePixelRatio < 1.5;
    pane.pen.drawImage(image, at[1], at[0]);
  });
}

/** @param {Pane} pane @param {Home} item */
function home(pane, item) {
  const { grid, seen, table, toSheet } = item;
  const asPlan = pane.look === "plan" && table !== "noisy";
  const plan = asPlan ? planOf(item) : null;
  if (plan) {
    pane.plans.drawn(item);
    return planned(pane, item, plan);
  }
  const old = plan === undefined && pane.plans.standIn(item);
  if (old) {
    const at = [old.changed.top - grid.top, old.changed.left - grid.left];
    planned(pane, old.home, old.plan);
    cells(pane, toSheet, bitmap(old.erased, "erased"), { at });
    return cells(pane, toSheet, bitmap(old.changed, "seen", "fill"), { at });
  }
  const ink = plan === undefined ? "fill" : "cell";
  cells(pane, toSheet, bitmap(grid, table, ink));
  if (seen) cells(pane, toSheet, bitmap(seen, "seen", ink));
}

/** @param {Pane} pane @param {Home} item @param {Plan} plan */
function planned(pane, { table, toSheet }, { shapes, seen }) {
  const { pen, viewport } = pane;
  const pixels = Math.min(Math.max((DAR.drawing.penM / viewport.cellM) * viewport.zoom, PEN_PX[0]), PEN_PX[1]);
  /** @param {Record<Ink, string[]>} inks @param {number} zoom */
  function draw(inks, zoom) {
    for (const { role, label, path } of shapes) {
      const [fill, stroke, width] = DAR.drawing.roles[role];
      if (fill) Object.assign(pen, { fillStyle: inks[fill][label] ?? theme().unknown }).fill(path);
      if (stroke)
        Object.assign(pen, { strokeStyle: inks[stroke][label], lineWidth: (width * pixels) / zoom }).stroke(path);
    }
  }
  inCells(pane, toSheet, (zoom) => {
    draw(theme().inks[table], zoom);
    if (!seen) return;
    pen.clip(seen);
    draw(theme().inks.seen, zoom);
  });
}

/** @param {Pane} pane @param {Heat} item */
function heat(pane, { layer, grid, toSheet }) {
  cells(pane, toSheet, bitmap(grid, layer), { smooth: layer !== "noise" });
  if (layer === "noise") return;
  const zoom = pane.viewport.zoom * toSheet[0][0];
  const [left, top] = pane.xy(toSheet[0][2], toSheet[1][2]);
  screen(pane, layer, [left, top, left + grid.width * zoom, top + grid.height * zoom], (x, y) => {
    return grid.data[Math.floor((y - top) / zoom) * grid.width + Math.floor((x - left) / zoom)] / 255;
  });
}

/**
 * Belief as dots and disagreement as hatching, heavier where there is more.
 * @param {Pane} pane @param {Screened} layer @param {number[]} box @param {(x: number, y: number) => number} shareAt
 */
function screen({ pen, width, height }, layer, [left, top, right, bottom], shareAt) {
  const { pitch, size, least } = DAR.drawing.screens[layer];
  const first = (/** @type {number} */ edge) => (edge < 0 ? edge % pitch : edge) + pitch / 2;
  pen.beginPath();
  for (let y = first(top); y < Math.min(bottom, height + pitch); y += pitch) {
    for (let x = first(left); x < Math.min(right, width + pitch); x += pitch) {
      const share = shareAt(x, y);
      if (!(share > least)) continue;
      if (layer === "belief") {
        pen.moveTo(x, y);
        pen.arc(x, y, size * pitch * Math.sqrt(share), 0, 2 * Math.PI);
        continue;
      }
      const [half, thick] = [pitch / 2, (size * pitch * share) / Math.sqrt(8)];
      pen.moveTo(x - half - thick, y + half - thick);
      pen.lineTo(x - half + thick, y + half + thick);
      pen.lineTo(x + half + thick, y - half + thick);
      pen.lineTo(x + half - thick, y - half - thick);
    }
  }
  Object.assign(pen, { fillStyle: colourOf(layer) }).fill();
}

/** @param {Pane} pane @param {number[]} xy @param {number} radius @param {string} colour */
function disc({ pen }, [x, y], radius, colour) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  Object.assign(pen, { fillStyle: colour }).fill();
}

/** @param {number[][]} points */
const through = (points, end = "") => new Path2D(`M${points.join("L")}${end}`);

/** @param {Pane} pane @param {Mark} item */
function line(pane, { layer, points, colour, width = 2, closed, dashed, arrow, tag: text }) {
  if (points.length < 2) return;
  const at = points.map(([row, col]) => pane.xy(row, col));
  const ink = colourOf(colour);
  pane.outline(through(at, closed ? "Z" : ""), ink, width, dashed);
  if (arrow) {
    const [[u, v], [x, y]] = at.slice(-2);
    const barb = (/** @type {number} */ by) =>
      [Math.cos, Math.sin].map((part, axis) => [x, y][axis] + 8 * part(Math.atan2(v - y, u - x) + by));
    pane.outline(through([barb(-0.5), [x, y], barb(0.5)]), ink, width);
  }
  if (!text) return;
  const [rows, cols] = [0, 1].map((axis) => points.map((point) => point[axis]));
  /** @type {Cell} */
  const top = [Math.min(...rows), (Math.min(...cols) + Math.max(...cols)) / 2];
  tag(pane, { kind: "tag", layer, at: top, text, colour });
}

/** @param {Pane} pane @param {Ring} item */
function ring(pane, { bounds: [top, left, bottom, right], colour, dashed }) {
  const [[x, y], [u, v], path] = [pane.xy(top, left), pane.xy(bottom, right), new Path2D()];
  path.roundRect(x - 5, y - 5, u - x + 10, v - y + 10, 9);
  pane.outline(path, colourOf(colour), 2, dashed);
}

/** @param {Pane} pane @param {Dots} item */
function dots(pane, { points, colour }) {
  const side = Math.max(pane.viewport.zoom, 2);
  pane.pen.fillStyle = colourOf(colour);
  for (const [x, y] of points.map(([row, col]) => pane.xy(row, col)))
    pane.pen.fillRect(x - side / 2, y - side / 2, side, side);
}

/** @param {Pane} pane @param {Pin} item */
function pin(pane, { shape, at, text }) {
  const { pen } = pane;
  const [x, y] = pane.xy(...at);
  if (shape === "goal") {
    const flag = new Path2D(`M${x} ${y}v-22l14 5.5l-14 5.5`);
    pane.outline(flag, theme().ink, 2);
    Object.assign(pen, { fillStyle: theme().belief }).fill(flag);
  }
  for (const [radius, colour] of DAR.drawing.pins[shape]) disc(pane, [x, y], radius, colourOf(colour));
  Object.assign(pen, { font: `700 10px ${theme().font}`, textAlign: "center", fillStyle: theme().paper });
  pen.fillText(text ?? "", x, y + 3.5);
}

/** @param {Pane} pane @param {Tag} item */
function tag(pane, { at, text, colour }) {
  const { pen } = pane;
  Object.assign(pen, { font: `600 10px ${theme().font}`, textAlign: "left", textBaseline: "middle" });
  const [[x, below], width] = [pane.xy(...at), pen.measureText(text).width + 20];
  const [left, y] = [x - width / 2, below - 11];
  if (pane.tags.some(([u, v, other]) => Math.abs(u - x) < (width + other) / 2 && Math.abs(v - y) < 17)) return;
  pane.tags.push([x, y, width]);
  pen.beginPath();
  pen.roundRect(left, y - 8, width, 16, 8);
  Object.assign(pen, { fillStyle: `${theme().paper}e6`, strokeStyle: colourOf(colour), lineWidth: 1 }).fill();
  pen.stroke();
  disc(pane, [left + 8, y], 4, colourOf(colour));
  Object.assign(pen, { fillStyle: theme().ink }).fillText(text, left + 15, y + 0.5);
}

/** A scale for each quantity that these items show, stacked above the scale bar. @param {Pane} pane @param {Item[]} items */
export function paintScales(pane, items) {
  const { pen } = pane;
  const scaled = items.flatMap((item) =>
    item.kind === "heat" && item.layer !== "noise" ? [{ layer: item.layer, peak: item.peak }] : [],
  );
  Object.assign(pen, { font: `500 10.5px ${theme().font}`, textAlign: "left", textBaseline: "middle" });
  for (const [row, { layer, peak }] of scaled.entries()) {
    const [before, last] = DAR.drawing.scales[layer];
    const after = peak ? `${Number((100 * peak).toPrecision(2))}%` : last;
    const [left, y] = [17 + pen.measureText(before).width, pane.height - 34 - row * SCALE_ROW_PX];
    pen.beginPath();
    pen.roundRect(7, y - 8.5, left + SCALE_PX + pen.measureText(after).width + 3, 17, 5);
    Object.assign(pen, { fillStyle: `${theme().paper}e0` }).fill();
    Object.assign(pen, { fillStyle: theme().ink }).fillText(before, 12, y + 0.5);
    pen.fillText(after, left + SCALE_PX + 5, y + 0.5);
    const { pitch } = DAR.drawing.screens[layer];
    screen(pane, layer, [left, y - pitch, left + SCALE_PX, y + pitch], (x) => (x - left) / (SCALE_PX - pitch / 2));
  }
}
