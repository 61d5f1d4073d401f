// The episode's timeline: for each lane, a band of the agent's states, with a mark at each event.

/** @import { Chart } from "../shared/player.js" */
import { DAR } from "../shared/constants.js";
import { make } from "../shared/dom.js";
import { store } from "../shared/state.js";
import { colourOf, onThemeChange, theme } from "../shared/theme.js";
import { lanesOf, lengthOf } from "./episode.js";
import { BY_HAND, doing, eventsAt } from "./events.js";

const THUMB = 4; // the slider's, in pixels
/** @type {Record<string, string>} */
export const STATE_COLOURS = {
  "look round": "#b9c0cf",
  explore: "frontier",
  approach: "path",
  recover: "vanished",
  [BY_HAND]: "moved",
};
const MARKS = {
  decision: { shape: "M0 -4v8", colour: "belief" },
  sighting: { shape: "M0 -3l2.5 3l-2.5 3l-2.5 -3z", colour: "path" },
  bump: { shape: "M-2.5 -2.5l5 5m0 -5l-5 5", colour: "vanished" },
};

const lastStep = () => Math.max(lengthOf(store.state.episode) - 1, 1);

/** @param {CanvasRenderingContext2D} pen @param {keyof typeof MARKS} name @param {number} x @param {number} y */
function mark(pen, name, x, y) {
  const shape = new Path2D(MARKS[name].shape);
  pen.save();
  pen.translate(x, y);
  pen.fillStyle = pen.strokeStyle = colourOf(MARKS[name].colour);
  pen.lineWidth = 2;
  pen.fill(shape);
  pen.stroke(shape);
  pen.restore();
}

/** @type {Chart} */
export function chart(pen, width, height) {
  const lanes = lanesOf(store.state.episode);
  const [pitch, row] = [(width - THUMB) / lastStep(), height / Math.max(lanes.length, 1)];
  const band = lanes.length > 1 ? 5 : 10;
  pen.fillStyle = `${theme().muted}33`;
  if (!lanes.length) pen.fillRect(0, height / 2 - 2, width, 4);
  for (const [lane, { shots }] of lanes.entries()) {
    const top = (lane + 0.5) * row + 5 - band / 2;
    for (const [at, step] of shots.entries()) {
      const x = THUMB / 2 + at * pitch;
      pen.fillStyle = colourOf(STATE_COLOURS[doing(step)]);
      if (at) pen.fillRect(Math.floor(x - pitch), top, Math.ceil(pitch) + 1, band);
      for (const name of eventsAt(shots, at)) mark(pen, name, x, top - 5.5);
    }
  }
}

/** @type {(title: string, picture: HTMLElement) => HTMLElement} */
const entry = (title, picture) => make("span", {}, picture, title);

/** @param {string} colour @param {string} className */
export function swatch(colour, className = "") {
  const element = make("i", { className });
  element.style.color = colourOf(colour);
  return element;
}

/** The key to the timeline and the trail, and what the timeline tells under the pointer. @param {HTMLElement} key @param {HTMLInputElement} slider */
export function explainTimeline(key, slider) {
  function fill() {
    const marks = /** @type {(keyof typeof MARKS)[]} */ (Object.keys(MARKS)).map((name) => {
      const canvas = make("canvas", { width: 24, height: 24 });
      const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
      pen.scale(2, 2);
      mark(pen, name, 6, 6);
      return entry(name, canvas);
    });
    const states = Object.entries(STATE_COLOURS).map(([name, colour]) => entry(name, swatch(colour)));
    const trail = Object.entries(DAR.navigate.progress).map(([name, colour]) =>
      entry(name, swatch(colour, "dar-line")),
    );
    key.replaceChildren(
      make("div", {}, ...states, ...marks),
      make("div", {}, "Trail:", ...trail, entry("shortest way", swatch("ink", "dar-line dar-dashed"))),
    );
  }
  fill();
  onThemeChange(fill);
  slider.onpointermove = ({ offsetX }) => {
    const at = Math.round(((offsetX - THUMB / 2) / (slider.clientWidth - THUMB)) * lastStep());
    const told = lanesOf(store.state.episode).map(({ shots }) =>
      shots[at] ? [doing(shots[at]), ...eventsAt(shots, at)].join(", ") : "ended",
    );
    slider.title = `Step ${at}: ${told.join(" | ")}`;
  };
}
