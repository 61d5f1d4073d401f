// Runs side by side, under one viewport and one timeline.

/** @import { Grid } from "../shared/messages.d.ts" */
/** @import { State } from "../shared/shapes.d.ts" */
/** @import { Comparison, Panel } from "./types.d.ts" */
import { isObject, UNKNOWN } from "../shared/constants.js";
import { find, make } from "../shared/dom.js";
import { boxOf, cellOf, extentOf, labelAt, mapped, memoised, union, widened } from "../shared/grid.js";
import {
  drawAgent,
  drawFrontiers,
  drawGoal,
  drawGrid,
  drawNames,
  drawPath,
  drawRings,
  drawStep,
} from "../shared/layers.js";
import { Pane } from "../shared/pane.js";
import { DenoisingPlayer } from "../shared/player.js";
import { store } from "../shared/state.js";
import { Viewport } from "../shared/viewport.js";

const MARGIN_M = 0.4;

/** The channel that the user chose, if these runs have it. @type {(state: State) => string} */
export function channelOf({ comparison, compareView: { channel } }) {
  return comparison?.plan?.channels.includes(channel) ? channel : (comparison?.plan?.channel ?? "");
}

/** For a first sample, the furniture that another has where the first has something else. */
const changesFrom = memoised((/** @type {Grid} */ first) =>
  memoised((/** @type {Grid} */ sample) =>
    mapped(sample, (label, index) =>
      isObject(label) && label !== labelAt(first, cellOf(sample, index)) ? label : UNKNOWN,
    ),
  ),
);

export class Panels {
  /** @type {Panel[]} */
  #panels = [];
  /** @type {{stage: HTMLElement, pane: Pane}[]} */
  #stages = [];
  #viewport = new Viewport();

  /** @param {HTMLElement} root */
  constructor(root) {
    this.root = root;
    this.player = new DenoisingPlayer(find(root, "div", ".dar-player"), () => this.#refresh());
    store.watch(["comparison"], ({ comparison }) => this.#load(comparison));
    store.watch(["compareView"], () => this.#refresh());
  }

  /** @param {Comparison | null} comparison */
  #load(comparison) {
    const panels = comparison?.panels ?? [];
    const [longest] = panels.toSorted((a, b) => (b.timeline?.calls ?? 0) - (a.timeline?.calls ?? 0));
    const changed = panels !== this.#panels;
    this.#panels = panels;
    this.player.load(longest?.timeline ?? null, longest?.frames ?? []);
    if (!longest || !changed) return;
    const box = union(panels.map(({ result }) => extentOf(result.samples[0]))) ?? boxOf(longest.seen);
    this.#viewport.fit(widened(box, MARGIN_M / longest.cellM), longest.cellM);
  }

  /** The frame that is as far through this run as the player is through the longest. @param {Panel} panel */
  #frameOf({ frames }) {
    return frames.at(Math.round((this.player.at / Math.max(this.player.frames.length - 1, 1)) * (frames.length - 1)));
  }

  #refresh() {
    const { comparison, compareView } = store.state;
    const titles = comparison?.plan?.titles ?? [];
    for (let index = this.#stages.length; index < Math.max(titles.length, 1); index++) {
      const canvas = make("canvas", { role: "img" });
      const stage = make("div", { className: "dar-stage" }, canvas, make("span", { className: "dar-caption" }));
      find(this.root, "div", ".dar-panels").append(stage);
      this.#stages.push({ stage, pane: new Pane(canvas, this.#viewport, { draw: (pane) => this.#draw(pane, index) }) });
    }
    for (const [index, { stage, pane }] of this.#stages.entries()) {
      const panel = this.#panels.at(index);
      const frame = panel && compareView.show !== "noise" && !this.player.atEnd && this.#frameOf(panel);
      const after = frame ? ` · t = ${frame.t}` : panel ? "" : comparison?.status === "running" ? " …" : " (not run)";
      stage.hidden = index >= Math.max(titles.length, 1);
      pane.canvas.ariaLabel = find(stage, "span").textContent = titles[index] ? titles[index] + after : "";
      pane.redraw();
    }
  }

  /** @param {Pane} pane @param {number} index */
  #draw(pane, index) {
    const panel = this.#panels.at(index);
    if (!panel) return;
    const { result, seen, timeline } = panel;
    const [{ show }, channel, frame] = [store.state.compareView, channelOf(store.state), this.#frameOf(panel)];
    if (timeline && show === "noise") {
      drawGrid(pane, panel.noise[channel], "noise", timeline.toMap);
      drawGrid(pane, seen, "truth");
    } else if (timeline && frame && (show === "noisy" || !this.player.atEnd)) {
      drawStep(pane, { timeline, frame, seen, sample: 0, noisy: show === "noisy" });
    } else this.#drawResult(pane, panel);
    if (panel.local)
      drawFrontiers(
        pane,
        result.frontiers.filter(({ predicted }) => predicted === channel),
        result.zone,
      );
  }

  /** @param {Pane} pane @param {Panel} panel */
  #drawResult(pane, { result, seen }) {
    const [sample, first] = [result.samples[0], this.#panels[0].result.samples[0]];
    drawGrid(pane, sample, "imagined");
    if (sample !== first && store.state.compareView.changes) {
      Object.assign(pane.pen, { shadowColor: "#ffc400", shadowBlur: 9 * devicePixelRatio });
      for (let pass = 0; pass < 3; pass++) drawGrid(pane, changesFrom(first)(sample), "imagined");
      pane.pen.shadowBlur = 0;
    }
    drawGrid(pane, seen, "seen");
    drawNames(pane, sample);
    drawRings(pane, sample, result.target);
    if (!store.state.comparison?.plan?.goals) return;
    drawPath(pane, result.path);
    drawAgent(pane, result.position);
    drawGoal(pane, result.goal);
  }
}
