// One policy's part of the screen: its camera, its figures and its map.

/** @import { Cell, Grid, Packed, WholeHome } from "../shared/messages.d.ts" */
/** @import { Viewport } from "../shared/viewport.js" */
/** @import { EpisodeStep, Lane, PolicyCall } from "./types.d.ts" */
import { DAR, isObject, labelOf, nameOf, UNKNOWN } from "../shared/constants.js";
import { find, make } from "../shared/dom.js";
import { indexOf, labelAt, mapped, memoised, objectsOf } from "../shared/grid.js";
import {
  drawAgent,
  drawFrontiers,
  drawGoal,
  drawGrid,
  drawNames,
  drawPath,
  drawRings,
  drawRobot,
  placed,
} from "../shared/layers.js";
import { fromBase64, unpack } from "../shared/packing.js";
import { Pane } from "../shared/pane.js";
import { store } from "../shared/state.js";
import { bitmap, theme } from "../shared/theme.js";
import { credited, titleOf } from "./episode.js";

const LEAST_NAMED_PIXELS = 250;
const NEIGHBOURS = [
  [-1, 0],
  [1, 0],
  [0, -1],
  [0, 1],
];
const unpackedHome = memoised((/** @type {Packed<WholeHome>} */ home) => unpack(home));

/** How many of the robot's cells one of the home's is wide. @param {{cellM: number}} home */
export const scaleOf = ({ cellM }) => cellM / DAR.navigate.mapCellM;

/**
 * A step with its grids unpacked. An episode has hundreds, so only the one on show is.
 * @typedef {object} Shown
 * @property {EpisodeStep} step
 * @property {Grid} map
 * @property {WholeHome | null} home
 * @property {Packed<PolicyCall> | null | undefined} policyCall the latest
 * @property {Imagining | null} imagining the latest that imagined the home
 * @property {Cell[]} trail
 */
/** @typedef {{from: Packed<PolicyCall>, sample: Grid, belief: Grid}} Imagining */

export class LaneView {
  /** @type {Shown | null} */
  shown = null;
  #asked = 0;
  #drawn = 0;

  /** @param {HTMLElement} root @param {Viewport} viewport @param {number} index */
  constructor(root, viewport, index) {
    this.root = root;
    this.index = index;
    this.eye = find(root, "canvas");
    this.pane = new Pane(find(root, "canvas", "[data-use]"), viewport, this);
    store.watch(["episode", "playback", "navigateView", "home"], () => this.#refresh());
  }

  /** @param {Cell} cell */
  tap(cell) {
    const { home, episode } = store.state;
    const start = home && !episode && this.#homeCell(home.whole, cell);
    if (start && indexOf(home.whole.truth, start) >= 0) store.amend("home", { start, headingDeg: 0 });
  }

  /** @param {Cell | null} cell */
  hover(cell) {
    const whole = store.state.home?.whole;
    const label = !cell
      ? UNKNOWN
      : this.shown
        ? labelAt(this.shown.map, cell)
        : whole
          ? labelAt(whole.truth, this.#homeCell(whole, cell))
          : UNKNOWN;
    find(this.root, "span", ".dar-readout").textContent = label === UNKNOWN ? "" : nameOf(label);
  }

  /** @param {Pane} pane */
  draw(pane) {
    if (this.shown) return this.#drawStep(pane, this.shown);
    const { home } = store.state;
    if (!home) return;
    const [{ truth }, scale] = [home.whole, scaleOf(home.whole)];
    drawGrid(pane, truth, "seen", placed(truth, scale));
    if (scale === 1) drawNames(pane, truth);
    drawAgent(pane, home.start && /** @type {Cell} */ (home.start.map((at) => (at + 0.5) * scale - 0.5)));
  }

  /** @param {WholeHome} whole @param {Cell} cell */
  #homeCell(whole, cell) {
    return /** @type {Cell} */ (cell.map((at) => Math.floor((at + 0.5) / scaleOf(whole))));
  }

  /** @param {Pane} pane @param {Shown} shown */
  #drawStep(pane, { step, map, home, policyCall, imagining, trail }) {
    const { layers } = store.state.navigateView;
    const truth = layers.truth ? home : null;
    if (truth) drawGrid(pane, truth.truth, "truth", placed(truth.truth, scaleOf(truth)));
    else if (imagining && layers.imagined) drawGrid(pane, imagining.sample, "imaginedHome");
    if (imagining && layers.belief && !step.seesTarget) drawGrid(pane, imagining.belief, "belief");
    drawGrid(pane, map, "seen");
    if (truth && scaleOf(truth) === 1)
      drawRings(pane, truth.truth, labelOf(store.state.episode?.recording?.target ?? ""), true);
    if (policyCall && layers.frontiers && !step.seesTarget) {
      const isOpen = (/** @type {Cell} */ [row, col]) =>
        NEIGHBOURS.some(([r, c]) => labelAt(map, [row + r, col + c]) === UNKNOWN);
      drawFrontiers(
        pane,
        policyCall.frontiers.map(({ position, cells }) => ({ position, cells: cells.filter(isOpen) })),
        0,
      );
    }
    if (layers.trail) drawPath(pane, trail, theme().ink, 1.5, 1);
    if (layers.path) {
      drawPath(pane, step.path);
      drawGoal(pane, step.goal);
    }
    drawRobot(pane, step.pose);
  }

  #refresh() {
    const { episode, playback } = store.state;
    const recording = episode && credited(episode);
    const lane = recording?.lanes[this.index];
    const past = lane?.shots.slice(0, playback.at + 1) ?? [];
    this.root.hidden = this.index > 0 && !lane;
    find(this.root, "span", ".dar-caption").textContent = episode ? "" : "Click to set the start.";
    this.#showFacts(lane, past, recording?.target ?? "");
    this.#asked++;
    if (past.length) return void this.#unpack(past, recording?.home ?? null, this.#asked);
    [this.shown, this.#drawn] = [null, this.#asked];
    this.eye.getContext("2d")?.reset();
    this.pane.redraw();
  }

  /** The old step stays until the new one is ready, so nothing flickers. @param {EpisodeStep[]} past @param {Packed<WholeHome> | null} packedHome @param {number} turn */
  async #unpack(past, packedHome, turn) {
    const [step, { camera }] = [past[past.length - 1], store.state.navigateView];
    const policyCalls = past.map(({ thought }) => thought);
    const jpeg = new Blob([fromBase64(camera === "depth" ? step.depth : step.colour)], { type: "image/jpeg" });
    const [map, home, imagining, labels, image] = await Promise.all([
      this.shown?.step === step ? this.shown.map : unpack(step.map),
      packedHome && unpackedHome(packedHome),
      this.#imagining(policyCalls.findLast((each) => each?.samples)),
      camera === "labels" ? unpack(step.labels) : null,
      createImageBitmap(jpeg),
    ]);
    if (turn > this.#drawn) {
      const trail = past.map(({ pose }) => /** @type {Cell} */ ([pose[0] - 0.5, pose[1] - 0.5]));
      [this.shown, this.#drawn] = [
        { step, map, home, imagining, trail, policyCall: policyCalls.findLast(Boolean) },
        turn,
      ];
      this.#showCamera(image, labels);
      this.pane.redraw();
    }
    image.close();
  }

  /** @param {Packed<PolicyCall> | null | undefined} from @returns {Promise<Imagining | null>} */
  async #imagining(from) {
    if (!from?.samples || !from.glow) return null;
    if (from === this.shown?.imagining?.from) return this.shown.imagining;
    return { from, sample: await unpack(from.samples[0]), belief: await unpack(from.glow) };
  }

  /** @param {ImageBitmap} image @param {Grid | null} labels */
  #showCamera(image, labels) {
    const pen = /** @type {CanvasRenderingContext2D} */ (
      Object.assign(this.eye, { width: image.width, height: image.height }).getContext("2d")
    );
    pen.filter = labels ? "grayscale(1) brightness(.7)" : "none";
    pen.drawImage(image, 0, 0);
    if (!labels) return;
    Object.assign(pen, {
      filter: "none",
      font: `600 11px ${theme().font}`,
      textAlign: "center",
      lineWidth: 3,
      lineJoin: "round",
      strokeStyle: "#000a",
      fillStyle: "#fff",
    });
    pen.drawImage(
      bitmap(
        mapped(labels, (label) => (isObject(label) ? label : UNKNOWN)),
        "seen",
      ),
      0,
      0,
    );
    for (const { label, top, left, bottom, right } of objectsOf(labels).filter(
      ({ cells }) => cells > LEAST_NAMED_PIXELS,
    )) {
      pen.strokeText(nameOf(label), (left + right) / 2, (top + bottom) / 2 + 4);
      pen.fillText(nameOf(label), (left + right) / 2, (top + bottom) / 2 + 4);
    }
  }

  /** @param {Lane | undefined} lane @param {EpisodeStep[]} past @param {string} target */
  #showFacts(lane, past, target) {
    const step = past.at(-1);
    const end = lane?.shots.length === past.length ? lane.outcome : null;
    const policyCalls = past.flatMap(({ thought }) => thought ?? []);
    const figures = {
      ...(step && {
        Step: step.step,
        Walked: `${step.walked.toFixed(1)} m`,
        Decisions: policyCalls.length,
        Bumps: step.collisions ?? 0,
      }),
      ...(end && {
        SPL: end.spl.toFixed(2),
        Shortest: `${end.shortest_m.toFixed(1)} m`,
        "Left to go": end.dts === null ? "no way" : `${end.dts.toFixed(1)} m`,
      }),
    };
    find(this.root, "h3").textContent = lane ? titleOf(lane.policy) : "The robot's view appears here";
    find(this.root, "dl").replaceChildren(
      ...Object.entries(figures).map(([name, value]) =>
        make("div", {}, make("dt", {}, name), make("dd", {}, String(value))),
      ),
    );
    const note = find(this.root, "p");
    note.dataset.tone = end ? (end.success ? "good" : "problem") : "";
    if (!step) note.textContent = "It gets colour, depth, labels and its pose, and builds the map from those alone.";
    else if (end) note.textContent = end.success ? `Found the ${target}.` : `Failed: ${end.cause}.`;
    else if (!this.index && store.state.episode?.driven[step.step]) note.textContent = "This step was taken by hand.";
    else
      note.textContent = step.seesTarget
        ? `The ${target} is on the map, and it is heading there.`
        : (policyCalls.at(-1)?.explanation ?? "Looking round.");
  }
}
