// A run as it streams in, and its result: the layers, the other samples, and x_t beside the predicted x_0.

/** @import { Cell, Frontier, Grid, Result } from "../shared/messages.d.ts" */
/** @import { Viewport } from "../shared/viewport.js" */
/** @import { Run } from "./types.d.ts" */
import { drawChanges } from "../shared/changes.js";
import { nameOf, UNKNOWN } from "../shared/constants.js";
import { bindLayers, button, find, make, press } from "../shared/dom.js";
import { boxOf, distance, extentOf, labelAt, union, unstacked } from "../shared/grid.js";
import { drawFrontiers, drawResult, drawStep, thumbnail } from "../shared/layers.js";
import { Pane } from "../shared/pane.js";
import { DenoisingPlayer } from "../shared/player.js";
import { scoredAt, scoreTag, scoreText } from "../shared/scores.js";
import { store } from "../shared/state.js";
import { bitmap, onThemeChange } from "../shared/theme.js";
import { chosenSample, isComing, shownRun } from "./runs.js";

const POINTING_PX = 24;
/** @param {number} share */
const percent = (share) => `${Math.round(100 * share)}%`;
/** @param {{stop: number, why: string, share: number}} place */
const placeText = ({ stop, why, share }) => `Stop ${stop}: ${why}, with ${percent(share)} of the belief`;

/** @param {Frontier} frontier */
const tag = (frontier) => [scoreTag(frontier), frontier.predicted].filter(Boolean).join(" · ");

/** The box round every sample's home. @param {Result | null | undefined} result */
export const imaginedExtent = (result) => union(result?.samples.map(extentOf) ?? []);

export class Viewer {
  /** @type {Run | null} */
  run = null;
  /** @type {Frontier | undefined} */
  #pointed;
  #showsNoisy = false;

  /** @param {HTMLElement} root @param {Viewport} viewport */
  constructor(root, viewport) {
    this.root = root;
    this.pane = new Pane(find(root, "canvas"), viewport, this);
    this.inset = find(root, "button", ".dar-inset");
    this.strip = find(root, "div", ".dar-strip");
    this.player = new DenoisingPlayer(find(root, "div", ".dar-player"), () => this.#refresh());
    this.inset.onclick = () => {
      this.#showsNoisy = !this.#showsNoisy;
      this.#refresh();
    };
    bindLayers(root, "imagineView");
    button(root, "dismiss").onclick = () => store.amend("run", { effect: null });
    store.watch(["run", "glance"], (state) => {
      const before = this.run;
      this.run = shownRun(state);
      if (this.run?.result !== before?.result) this.#buildStrip();
      this.player.load(this.run?.timeline ?? null, this.run?.frames ?? []);
    });
    store.watch(["imagineView", "map", "due"], () => this.#refresh());
    onThemeChange(() => {
      this.#buildStrip();
      this.#refresh();
    });
  }

  get sample() {
    return chosenSample(store.state);
  }

  /** The result, if it is on show and not a step on the way to it. */
  get #result() {
    return (this.player.atEnd && this.run?.result) || null;
  }

  /** @param {Cell | null} cell */
  hover(cell) {
    const [result, seen] = [this.#result, this.run?.seen?.seen];
    const readout = find(this.root, "span", ".dar-readout");
    const before = this.#pointed;
    [readout.textContent, this.#pointed] = ["", undefined];
    if (cell && result && seen) {
      const label = labelAt(result.samples[this.sample] ?? seen, cell);
      if (label !== UNKNOWN)
        readout.textContent = `${labelAt(seen, cell) === label ? "seen" : "imagined"} ${nameOf(label)}`;
      const pixels = (/** @type {Frontier} */ { position }) => distance(position, cell) * this.pane.viewport.zoom;
      this.#pointed = result.frontiers
        .filter((each) => pixels(each) < POINTING_PX)
        .sort((a, b) => pixels(a) - pixels(b))[0];
      const scored = scoredAt(result.frontiers, cell) ?? this.#pointed;
      if (scored?.score) readout.textContent = scoreText(scored);
      const place = result.places?.find((each) => distance(each.cell, cell) * this.pane.viewport.zoom < POINTING_PX);
      if (place) readout.textContent = placeText(place);
    }
    if (before !== this.#pointed) this.pane.redraw();
  }

  /** @param {Pane} pane */
  draw(pane) {
    const [seen, result] = [this.run?.seen?.seen, this.#result];
    const { timeline, frame } = this.player;
    if (seen && result) this.#drawResult(pane, seen, result);
    else if (seen && timeline && frame)
      drawStep(pane, { timeline, frame, seen, sample: this.sample, noisy: this.#showsNoisy });
  }

  /** @param {Pane} pane @param {Grid} seen @param {Result} result */
  #drawResult(pane, seen, result) {
    const { imagineView, map } = store.state;
    const [layers, truth] = [imagineView.layers, map.sheet.truth];
    drawResult(pane, { seen, result, sample: this.sample, layers: { ...layers, frontiers: false }, truth });
    const style = { pointed: this.#pointed, everyZone: Boolean(this.run?.inputs.settings.local_bias), tag };
    if (layers.frontiers) drawFrontiers(pane, result.frontiers, result.zone, style);
    drawChanges(pane, this.run?.effect?.samples[this.sample]?.marks ?? []);
  }

  #refresh() {
    const { timeline } = this.player;
    const frame = this.#result ? null : this.player.frame;
    const [large, small] = this.#showsNoisy ? ["Noisy map xₜ", "Predicted x₀"] : ["Predicted x₀", "Noisy map xₜ"];
    const count = this.run?.timeline ? `Sample ${this.sample + 1} of ${this.run.inputs.settings.samples}` : "";
    const sample = store.state.glance ? `At a glance${isComing(store.state) ? " · imagining the rest…" : ""}` : count;
    const step = frame
      ? ` · ${large} · step ${frame.index + 1} of ${timeline?.calls} · t = ${frame.t}${frame.afterJump ? " · after a jump" : ""}`
      : "";
    find(this.root, "span", ".dar-caption").textContent = sample + step;
    find(this.root, "input", "[data-layer=truth]").disabled = !store.state.map.sheet.truth;
    find(this.root, "input", "[data-layer=disagreement]").disabled = this.run?.inputs.settings.samples === 1;
    this.#sayEffect();
    this.inset.hidden = !frame;
    if (frame) {
      const image = bitmap(
        unstacked(this.#showsNoisy ? frame.x0 : frame.noisy, this.sample),
        this.#showsNoisy ? "imagined" : "seen",
      );
      Object.assign(find(this.inset, "canvas"), { width: image.width, height: image.height })
        .getContext("2d")
        ?.drawImage(image, 0, 0);
      find(this.inset, "span").textContent = small;
    }
    for (const [index, each] of [...this.strip.querySelectorAll("button")].entries())
      press(each, index === this.sample);
    this.pane.redraw();
  }

  #sayEffect() {
    const [bar, effect] = [find(this.root, "div", ".dar-effect"), this.#result && this.run?.effect];
    const own = effect?.samples[this.sample];
    const changed = effect?.samples.map(({ marks }) => marks.length > 0) ?? [];
    for (const [index, each] of [...this.strip.children].entries())
      each.toggleAttribute("data-changed", Boolean(changed[index]));
    bar.hidden = !own;
    if (!effect || !own) return;
    const elsewhere = !own.marks.length && changed.includes(true) ? " The samples with a dot did change." : "";
    find(bar, "p").replaceChildren(make("b", {}, `${effect.cause}. `), own.text + elsewhere);
  }

  #buildStrip() {
    const [seen, result] = [this.run?.seen?.seen, this.run?.result];
    this.strip.replaceChildren();
    const places = this.run?.timeline || result?.frontiers.length ? [] : (result?.places ?? []);
    const list = find(this.root, "ol", ".dar-places");
    list.replaceChildren(
      ...places.map(({ stop, why, share }) =>
        make(
          "li",
          { title: placeText({ stop, why, share }) },
          make("b", {}, `${stop}`),
          make("span", {}, why),
          make("small", {}, percent(share)),
        ),
      ),
    );
    [list.hidden, this.strip.hidden] = [!places.length, places.length > 0];
    if (!seen || !result || !this.run?.timeline) return;
    for (const [index, sample] of result.samples.entries()) {
      const [title, onclick] = [`Sample ${index + 1}`, () => store.amend("imagineView", { sample: index })];
      this.strip.append(
        make(
          "button",
          { title, ariaLabel: title, onclick },
          thumbnail(sample, seen, imaginedExtent(result) ?? boxOf(seen)),
        ),
      );
    }
  }
}
