// Colours for the current theme, and grids as bitmaps in them.

/** @import { Colour, Ink, Screened, Table } from "../drawing/types.d.ts" */
/** @import { Grid } from "./messages.d.ts" */
import { DAR, FLOOR, OUTSIDE, WALL } from "./constants.js";
import { memoised } from "./grid.js";

/** @param {string} hex "#rrggbb" or "#rrggbbaa" */
const rgbaOf = (hex) => [1, 3, 5, 7].map((at) => Number.parseInt(hex.slice(at, at + 2) || "ff", 16));

/** The colour that is `share` of the way along a ramp. @param {string[]} stops @param {number} share */
function along(stops, share) {
  const place = share * (stops.length - 1);
  const index = Math.min(Math.floor(place), stops.length - 2);
  const [from, to] = [rgbaOf(stops[index]), rgbaOf(stops[index + 1])];
  return from.map((value, channel) => Math.round(value + (place - index) * (to[channel] - value)));
}

/** The drawing's colours come from Python, and the page's own from page.css. */
function readTheme() {
  const [style, dark] = [getComputedStyle(document.body), document.body.classList.contains("dark")];
  const inks = DAR.drawing.inks[dark ? "dark" : "light"];
  const [ink, paper, muted, accent, lines, unknown] = ["ink", "paper", "muted", "accent", "lines", "unknown"].map(
    (name) => style.getPropertyValue(`--dar-${name}`).trim(),
  );
  /** @type {Record<string, string>} */
  const named = { ...DAR.drawing.colours, ...(dark && DAR.drawing.darkColours), ink, paper };
  const font = getComputedStyle(document.getElementById("dar") ?? document.body).fontFamily;
  const { path, belief } = named;
  const classes = inks.seen.cell.map((colour) => colour.slice(0, 7));
  return { ink, paper, muted, accent, lines, unknown, path, belief, named, font, inks, classes };
}

/** @type {ReturnType<typeof readTheme> | null} */
let current = null;
const noBitmaps = () => memoised((/** @type {Grid} */ _) => /** @type {Map<string, OffscreenCanvas>} */ (new Map()));
let bitmaps = noBitmaps();

export function theme() {
  current ??= readTheme();
  return current;
}

/** @param {Colour} colour */
export const colourOf = (colour) =>
  typeof colour === "number" ? theme().classes[colour] : (theme().named[colour] ?? colour);

/** @type {(() => void)[]} */
const listeners = [];
/** @param {() => void} listener */
export const onThemeChange = (listener) => listeners.push(listener);

/** So that keys and frames in CSS match the maps. */
function publishGround() {
  const { inks } = theme();
  for (const [name, label] of Object.entries({ outside: OUTSIDE, floor: FLOOR, wall: WALL })) {
    document.body.style.setProperty(`--dar-${name}`, inks.seen.fill[label]);
    document.body.style.setProperty(`--dar-imagined-${name}`, inks.imagined.fill[label]);
  }
}

onThemeChange(publishGround);
publishGround();
new MutationObserver(() => {
  [current, bitmaps] = [null, noBitmaps()];
  for (const listener of listeners) listener();
}).observe(document.body, { attributeFilter: ["class"] });

/** RGBA by a grid's value. @param {Table | Screened | "noise" | "erased"} table @param {Ink} ink */
function lookup(table, ink) {
  const { noise, screens } = DAR.drawing;
  /** @param {string[]} stops */
  const ramp = (stops, most = 1) => Array.from({ length: 256 }, (_, level) => along(stops, (most * level) / 255));
  if (table === "erased") return ["#00000000", theme().unknown].map(rgbaOf);
  if (table === "noise") return ramp([noise[0], theme().paper, noise[1]]);
  if (table === "belief" || table === "disagreement")
    return ramp([`${colourOf(table)}00`, colourOf(table)], screens[table].wash);
  return theme().inks[table][ink].map(rgbaOf);
}

/** Made once for each grid, table, ink and theme. @param {Grid} grid @param {Table | Screened | "noise" | "erased"} table @param {Ink} ink */
export function bitmap(grid, table, ink = "cell") {
  let canvas = bitmaps(grid).get(table + ink);
  if (canvas) return canvas;
  const image = new ImageData(grid.width, grid.height);
  const [pixels, colours] = [new Uint32Array(image.data.buffer), new Uint32Array(256)];
  new Uint8Array(colours.buffer).set(lookup(table, ink).flat());
  for (let index = 0; index < pixels.length; index++) pixels[index] = colours[grid.data[index]];
  canvas = new OffscreenCanvas(grid.width, grid.height);
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  bitmaps(grid).set(table + ink, canvas);
  return canvas;
}
