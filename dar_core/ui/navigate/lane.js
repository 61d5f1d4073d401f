// One policy's part of the screen: its camera, its figures and its map.

/** @import { Cell, Grid, Packed, WholeHome } from "../shared/messages.d.ts" */
/** @import { Viewport } from "../shared/viewport.js" */
/** @import { EpisodeStep, PolicyCall } from "./types.d.ts" */
import { DAR, FIRST_OBJECT, isObject, labelOf, nameOf, UNKNOWN } from "../shared/constants.js";
import { find } from "../shared/dom.js";
import { indexOf, labelAt, mapped, memoised, objectsOf } from "../shared/grid.js";
import {
  drawAgent,
  drawFrontiers,
  drawGoal,
  drawGrid,
  drawHeat,
  drawHome,
  drawNames,
  drawPath,
  drawRings,
  drawRobot,
  placed,
} from "../shared/layers.js";
import { fromBase64, unpack } from "../shared/packing.js";
import { Pane } from "../shared/pane.js";
import { ranked, scoredAt, scoreTag, scoreText } from "../shared/scores.js";
import { store } from "../shared/state.js";
import { bitmap, theme } from "../shared/theme.js";
import { credited, lanesOf } from "./episode.js";
import { stretches } from "./events.js";
import { frontiersOf, letterOf, SCORES_SHOWN, showFacts } from "./facts.js";

const LEAST_NAMED_PIXELS = 250;
const FEW_CORNERS = 24; // Habitat gives a way's corners, and the built-in simulator its every cell
const NEIGHBOURS = [
  [-1, 0],
  [1, 0],
  [0, -1],
  [0, 1],
];
const unpackedHome = memoised((/** @type {Packed<WholeHome>} */ home) => unpack(home));

const sought = () => store.state.episode?.recording?.target ?? "";
/** A thing with no class has the label after the last. */
const soughtLabel = () => (labelOf(sought()) < 0 ? DAR.classes.length : labelOf(sought()));
/** That thing alone, as an object that `objectsOf` finds. */
const thingOf = memoised((/** @type {Grid} */ grid) =>
  mapped(grid, (label) => (label === DAR.classes.length ? FIRST_OBJECT : UNKNOWN)),
);
/** @param {number} label */
const titleOfLabel = (label) => (label === soughtLabel() ? sought() : nameOf(label));

/** How many of the robot's cells one of the home's is wide. @param {{cellM: number}} home */
export const scaleOf = ({ cellM }) => cellM / DAR.navigate.mapCellM;

/**
 * A step with its grids unpacked. An episode has hundreds, so only the one on show is.
 * @typedef {object} Shown
 * @property {EpisodeStep[]} past up to it
 * @property {EpisodeStep} step
 * @property {Grid} map
 * @property {WholeHome | null} home
 * @property {Imagining | null} imagining the latest decision that imagined the home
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
    const frontiers = this.shown && store.state.navigateView.layers.frontiers ? frontiersOf(this.shown.past) : [];
    const frontier = cell && scoredAt(frontiers, cell);
    const name = label === UNKNOWN ? "" : titleOfLabel(label);
    find(this.root, "span", ".dar-readout").textContent = frontier ? scoreText(frontier) : name;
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
  #drawStep(pane, { past, step, map, home, imagining }) {
    const { episode, navigateView } = store.state;
    const [{ layers }, truth] = [navigateView, navigateView.layers.truth ? home : null];
    if (truth) drawGrid(pane, truth.truth, "truth", placed(truth.truth, scaleOf(truth)));
    drawHome(pane, map, !truth && layers.imagined ? imagining?.sample : null, "imaginedHome");
    if (imagining && layers.belief && !step.seesTarget) drawHeat(pane, imagining.belief, "belief", imagining.from.peak);
    if (truth && scaleOf(truth) === 1) {
      drawRings(pane, truth.truth, soughtLabel(), true);
      drawRings(pane, thingOf(truth.truth), FIRST_OBJECT, true);
    }
    if (layers.shortest) {
      const way = lanesOf(episode).find(({ outcome }) => outcome)?.outcome?.shortest_way ?? [];
      const cells = way.map(
        (cell) => /** @type {Cell} */ (cell.map((at) => (at + 0.5) * (home ? scaleOf(home) : 1) - 0.5)),
      );
      drawPath(pane, cells, "ink", 1.5, way.length > FEW_CORNERS ? 4 : 1, { layer: "shortest way", dashed: true });
    }
    for (const { progress, points } of layers.trail ? stretches(past) : []) {
      const [layer, colour] = progress ? [`trail: ${progress}`, DAR.navigate.progress[progress]] : ["trail", "ink"];
      pane.add({ kind: "line", layer, points, colour, width: 2.5 });
    }
    if (layers.frontiers) {
      const isOpen = (/** @type {Cell} */ [row, col]) =>
        NEIGHBOURS.some(([r, c]) => labelAt(map, [row + r, col + c]) === UNKNOWN);
      const open = frontiersOf(past).map((each) => ({ ...each, predicted: null, cells: each.cells.filter(isOpen) }));
      const best = ranked(open).slice(0, SCORES_SHOWN);
      drawFrontiers(pane, [...new Set([...best, ...open])], 0, {
        tag: (each) =>
          best.indexOf(each) >= Number(layers.path) ? `${letterOf(best.indexOf(each))} ${scoreTag(each)}` : null,
      });
    }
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
    showFacts(this.root, lane, past, recording?.target ?? "");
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
      [this.shown, this.#drawn] = [{ past, step, map, home, imagining }, turn];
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
    pen.scale(image.width / labels.width, image.height / labels.height);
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
        mapped(labels, (label) => (isObject(label) || label === soughtLabel() ? label : UNKNOWN)),
        "seen",
      ),
      0,
      0,
    );
    const things = objectsOf(thingOf(labels)).map((piece) => ({ ...piece, label: soughtLabel() }));
    for (const { label, top, left, bottom, right } of [...objectsOf(labels), ...things].filter(
      ({ cells }) => cells > LEAST_NAMED_PIXELS,
    )) {
      pen.strokeText(titleOfLabel(label), (left + right) / 2, (top + bottom) / 2 + 4);
      pen.fillText(titleOfLabel(label), (left + right) / 2, (top + bottom) / 2 + 4);
    }
  }
}
