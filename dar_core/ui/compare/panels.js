// Runs side by side, under one viewport and one timeline.

/** @import { State } from "../shared/shapes.d.ts" */
/** @import { Comparison, Panel } from "./types.d.ts" */
import { drawChanges } from "../shared/changes.js";
import { nameOf } from "../shared/constants.js";
import { find, make } from "../shared/dom.js";
import { panelOf } from "../shared/figures.js";
import { boxOf, extentOf, union, widened } from "../shared/grid.js";
import { drawFrontiers, drawGrid, drawResult, drawRings, drawStep } from "../shared/layers.js";
import { Pane } from "../shared/pane.js";
import { DenoisingPlayer } from "../shared/player.js";
import { store } from "../shared/state.js";
import { Viewport } from "../shared/viewport.js";

const MARGIN_M = 0.4;

/** The channel that the user chose, if these runs have it. @type {(state: State) => string} */
export function channelOf({ comparison, compareView: { channel } }) {
  return comparison?.plan?.channels.includes(channel) ? channel : (comparison?.plan?.channel ?? "");
}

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

  /** What is on show, for a figure. */
  get picture() {
    const titles = store.state.comparison?.plan?.titles ?? [];
    return this.#panels.map((_, index) => panelOf(this.#stages[index].pane, titles[index]));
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
      const picture = make("div", { className: "dar-stage" }, canvas, make("span", { className: "dar-caption" }));
      const stage = make("div", { className: "dar-panel" }, picture, make("p"));
      find(this.root, "div", ".dar-panels").append(stage);
      this.#stages.push({ stage, pane: new Pane(canvas, this.#viewport, { draw: (pane) => this.#draw(pane, index) }) });
    }
    for (const [index, { stage, pane }] of this.#stages.entries()) {
      const panel = this.#panels.at(index);
      const frame = panel && compareView.show !== "noise" && !this.player.atEnd && this.#frameOf(panel);
      const after = frame ? ` · t = ${frame.t}` : panel ? "" : comparison?.status === "running" ? " …" : " (not run)";
      stage.hidden = index >= Math.max(titles.length, 1);
      pane.canvas.ariaLabel = find(stage, "span").textContent = titles[index] ? titles[index] + after : "";
      const reference = index ? "" : `The ${titles.length > 2 ? "others are" : "other is"} compared with this one.`;
      find(stage, "p").textContent = panel ? (panel.changes?.text ?? reference) : "";
      find(stage, "p").dataset.tone = index ? "plain" : "quiet";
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
    if (!panel.local || (show === "map" && Number(store.state.comparison?.plan?.titles.length) > 2)) return; // too small for zones
    const gained = show === "map" ? panel.changes?.marks.filter(({ kind }) => kind === "appeared") : [];
    const granted = result.frontiers.filter(
      ({ predicted }) => predicted && gained?.some(({ name }) => name === predicted),
    );
    const zoned = granted.length ? granted : result.frontiers.filter(({ predicted }) => predicted === channel);
    drawFrontiers(pane, zoned, result.zone, granted.length ? { tag: () => null } : {}); // a mark has named those
  }

  /** @param {Pane} pane @param {Panel} panel */
  #drawResult(pane, { result, seen, changes }) {
    const goals = Boolean(store.state.comparison?.plan?.goals);
    drawResult(pane, { seen, result, sample: 0, layers: { goal: goals, path: goals, agent: goals } });
    if (!goals && result.name === nameOf(result.target)) drawRings(pane, result.samples[0], result.target);
    if (changes && store.state.compareView.changes) drawChanges(pane, changes.marks);
  }
}
