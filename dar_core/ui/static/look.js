// Colours for the current theme, and grids as bitmaps in them.

import {FLOOR, OUTSIDE, UNKNOWN, WALL} from "./grid.js";

export const {classes} = window.DAR;
export const labelOf = wanted => classes.findIndex(({name}) => name === wanted);
export const nameOf = label => (label === UNKNOWN ? "unknown" : classes[label].name);

const rgbOf = hex => [1, 3, 5].map(at => parseInt(hex.slice(at, at + 2), 16));
const mixed = (a, b, share) => a.map((value, channel) => Math.round(value + share * (b[channel] - value)));
const word = ([red, green, blue], alpha = 255) => (alpha << 24 | blue << 16 | green << 8 | red) >>> 0;

let current = null;

// Lookup tables from label to pixel, and named colours. board.css holds those that follow the theme.
export function look() {
  if (current) return current;
  const style = getComputedStyle(document.body), colour = name => style.getPropertyValue(`--dar-${name}`).trim();
  const tables = {seen: new Uint32Array(256), imagined: new Uint32Array(256), ghost: new Uint32Array(256)};
  const structure = {[OUTSIDE]: "outside", [FLOOR]: "floor", [WALL]: "wall"};
  const css = classes.map(({rgb}, label) => {
    const own = structure[label] ? rgbOf(colour(structure[label])) : rgb;
    const faded = label === FLOOR || label === WALL ? rgbOf(colour(`imagined-${structure[label]}`))
      : label === OUTSIDE ? own : mixed(own, rgbOf(colour("imagined-floor")), window.DAR.fade);
    tables.seen[label] = word(own);
    tables.imagined[label] = word(faded);
    tables.ghost[label] = word(own, label === OUTSIDE ? 0 : label === FLOOR ? 70 : 95);
    return `rgb(${own})`;
  });
  const glow = Uint32Array.from(window.DAR.glow, alpha => word(rgbOf(window.DAR.layers.belief), alpha));
  const noise = Uint32Array.from({length: 256}, (_, level) =>
    word(mixed(rgbOf(colour("paper")), level < 128 ? [0, 114, 178] : [213, 94, 0], Math.abs(level - 128) / 128)));
  const dream = tables.imagined.with(OUTSIDE, 0);
  const named = Object.fromEntries(["ink", "paper", "muted", "accent", "lines"].map(name => [name, colour(name)]));
  current = {...window.DAR.layers, ...named, tables: {...tables, glow, noise, dream}, css, font: style.getPropertyValue("--font"), cache: new WeakMap()};
  return current;
}

const listeners = [];
export const onThemeChange = listener => listeners.push(listener);
new MutationObserver(() => {
  current = null;
  listeners.forEach(listener => listener());
}).observe(document.body, {attributeFilter: ["class"]});

// Compute something once for a grid and a theme. Grids are never changed once they have been drawn.
export function remembered(grid, key, compute) {
  const {cache} = look();
  if (!cache.has(grid)) cache.set(grid, {});
  return cache.get(grid)[key] ??= compute();
}

export function bitmap(grid, table) {
  return remembered(grid, table, () => {
    const image = new ImageData(grid.width, grid.height), pixels = new Uint32Array(image.data.buffer);
    const lookup = look().tables[table];
    for (let index = 0; index < pixels.length; index++) pixels[index] = lookup[grid.data[index]];
    const canvas = new OffscreenCanvas(grid.width, grid.height);
    canvas.getContext("2d").putImageData(image, 0, 0);
    return canvas;
  });
}
