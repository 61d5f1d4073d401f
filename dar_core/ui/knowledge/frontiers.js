// The map with each frontier's prediction and the workings of the chosen one or, for a word, the places to look.

/** @import { Cell, Result, Sheet } from "../shared/messages.d.ts" */
/** @import { Explanation, Workings } from "./types.d.ts" */
import { labelOf } from "../shared/constants.js";
import { button, find, make, setOptions } from "../shared/dom.js";
import { boxOf, distance, extentOf, widened } from "../shared/grid.js";
import { drawFrontiers, drawGrid, drawNames, drawPath, drawResult } from "../shared/layers.js";
import { Pane } from "../shared/pane.js";
import { store } from "../shared/state.js";
import { onThemeChange } from "../shared/theme.js";
import { Viewport } from "../shared/viewport.js";
import { isRight, placesToLook, workings } from "./workings.js";

const LEAST_PROXIMITY = 0.05; // an object with less gets no line
const OF_A_WORD = { belief: true, goal: true, path: true };
const [POINTING_PX, MARGIN_M] = [30, 1.5];

/** @param {Workings} frontier */
const tag = ({ predicted, hidden }) =>
  `${predicted ?? "nothing"}${hidden ? (isRight(predicted, hidden) ? " ✓" : " ✗") : ""}`;

export class Frontiers {
  /** @type {Sheet | null} */
  #sheet = null;
  /** @type {Pick<Explanation, "frontiers" | "zone">} */
  #explanation = { frontiers: [], zone: 0 };
  /** Where the word on the Words page may be. @type {Result | null} */
  #places = null;

  /** @param {HTMLElement} root */
  constructor(root) {
    this.root = root;
    this.picker = find(root, "select", "[data-frontier]");
    this.pane = new Pane(find(root, "canvas"), new Viewport(), this);
    this.picker.onchange = () =>
      store.amend("knowledgeView", { place: this.#explanation.frontiers[this.picker.selectedIndex].position });
    button(root, "back").onclick = () => store.amend("knowledgeView", { borrowed: null, place: null });
    store.watch(["knowledgeView"], () => this.#refresh());
    onThemeChange(() => this.#refresh());
  }

  /** @param {Sheet} sheet @param {Pick<Explanation, "frontiers" | "zone">} explanation @param {Result | null} places */
  show(sheet, explanation, places = null) {
    if (sheet !== this.#sheet)
      this.pane.viewport.fit(widened(extentOf(sheet.seen) ?? boxOf(sheet.seen), MARGIN_M / sheet.cellM), sheet.cellM);
    [this.#sheet, this.#explanation, this.#places] = [sheet, explanation, places];
    this.#refresh();
  }

  /** With no place, the surest. @param {Cell | null} place @returns {Workings | undefined} */
  #nearest(place) {
    const { frontiers } = this.#explanation;
    /** @param {Workings} each */
    const order = (each) => (place ? distance(each.position, place) : -each.confidence);
    return frontiers.toSorted((a, b) => order(a) - order(b))[0];
  }

  /** @param {Cell} cell */
  tap(cell) {
    const frontier = this.#nearest(cell);
    if (frontier && distance(frontier.position, cell) * this.pane.viewport.zoom < POINTING_PX)
      store.amend("knowledgeView", { place: frontier.position });
  }

  /** @param {Pane} pane */
  draw(pane) {
    if (!this.#sheet) return;
    const [{ seen, truth }, { frontiers, zone }, view] = [this.#sheet, this.#explanation, store.state.knowledgeView];
    const pointed = this.#nearest(view.place);
    if (truth && view.truth) drawGrid(pane, truth, "truth");
    if (this.#places) return drawResult(pane, { seen, result: this.#places, sample: -1, layers: OF_A_WORD });
    drawGrid(pane, seen, "seen");
    drawNames(pane, seen);
    for (const { name, cell, proximity } of pointed?.neighbours ?? []) {
      if (pointed && proximity > LEAST_PROXIMITY)
        drawPath(pane, [pointed.position, cell], labelOf(name), 1 + 4 * proximity);
    }
    drawFrontiers(pane, frontiers, zone, { pointed, everyZone: false, tag });
  }

  #refresh() {
    const { place, borrowed, page } = store.state.knowledgeView;
    button(this.root, "back").hidden = !borrowed;
    if (!this.#sheet) return;
    const [{ frontiers }, chosen] = [this.#explanation, this.#nearest(place)];
    find(this.root, "input", "[data-option=truth]").disabled = !this.#sheet.truth;
    setOptions(this.picker, Object.fromEntries(frontiers.map((each, index) => [index, `${index + 1}: ${tag(each)}`])));
    this.picker.selectedIndex = chosen ? frontiers.indexOf(chosen) : -1;
    const onWords = page === "words";
    this.picker.hidden = onWords;
    find(this.root, "h2").textContent = onWords ? "Where to look" : "Frontiers";
    for (const each of this.root.querySelectorAll("footer:has(.dar-rule), .dar-caption"))
      each.toggleAttribute("hidden", onWords);
    const forWord = this.#places ? placesToLook(this.#places) : [make("p", {}, "Score the word to see where to look.")];
    const parts = onWords
      ? forWord
      : workings(chosen, store.state.settings.base_rate !== "none", (row, column) =>
          store.amend("knowledgeView", { page: "matrix", row, column }),
        );
    find(this.root, "div", ".dar-workings").replaceChildren(...parts);
    this.pane.redraw();
  }
}
