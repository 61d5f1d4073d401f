// The page's one store, and the changes that more than one tab makes. Tabs meet only here.

/** @import { RunRequest, Sheet } from "./messages.d.ts" */
/** @import { Inputs, MapInUse, State } from "./shapes.d.ts" */
import { FIRST as compare } from "../compare/first.js";
import { FIRST as imagine } from "../imagine/first.js";
import { FIRST as knowledge } from "../knowledge/first.js";
import { FIRST as navigate } from "../navigate/first.js";
import { DAR, OBJECTS, UNKNOWN } from "./constants.js";
import { filled } from "./grid.js";
import { History } from "./history.js";
import { Store } from "./store.js";

/** Raise this when a kept result of the earlier shape would no longer work. The user's own work is kept even so. */
export const STATE_VERSION = 2;
const BLANK_M = 12;

export const newId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** @param {string} name */
export const shippedMatrix = (name = Object.keys(DAR.knowledge.shelf)[0]) => ({
  id: name,
  name,
  fields: DAR.knowledge.shelf[name],
});

/** @returns {Sheet} */
export function blankSheet() {
  const { cellM } = DAR.imagine;
  const side = Math.round(BLANK_M / cellM);
  const seen = filled({ top: 0, left: 0, bottom: side, right: side }, UNKNOWN);
  return { cellM, frame: null, position: null, seen, truth: null, opaque: null };
}

/** @returns {State} */
export function firstState() {
  return {
    tab: DAR.tabs[0],
    look: "plan",
    map: { id: "", loadId: "", name: "", fromFile: false, sheet: blankSheet() },
    target: OBJECTS[0],
    settings: DAR.imagine.opening,
    matrix: shippedMatrix(),
    mapHistory: { past: [], future: [] },
    ...imagine,
    ...navigate,
    ...compare,
    ...knowledge,
  };
}

export const store = new Store(firstState());
export const mapHistory = new History(store, "mapHistory");

/** @type {(keyof Inputs)[]} */
export const INPUTS = ["map", "target", "settings", "matrix"];

/** @type {(state: Inputs) => Inputs} */
export const inputsOf = ({ map, target, settings, matrix }) => ({ map, target, settings, matrix });

/** @type {(inputs: Inputs) => RunRequest} */
export const requestOf = ({ map, target, settings, matrix }) => ({
  sheet: map.sheet,
  target,
  settings,
  matrix: matrix.fields,
});

/** Why a result is out of date, as a sentence, or "". @type {(then: Inputs, now: Inputs, keys?: (keyof Inputs)[]) => string} */
export function staleness(then, now, keys = INPUTS) {
  const same = {
    map: then.map.id === now.map.id,
    target: then.target === now.target,
    settings: Object.keys(now.settings).every((name) => then.settings[name] === now.settings[name]),
    matrix: then.matrix.id === now.matrix.id,
  };
  const changed = keys.filter((key) => !same[key]);
  const verb = changed.length > 1 || changed[0] === "settings" ? "have" : "has";
  return changed.length ? `The ${new Intl.ListFormat("en-GB").format(changed)} ${verb} changed.` : "";
}

/** @type {(sheet: Sheet) => MapInUse} */
export const editedMap = (sheet) => ({ ...store.state.map, id: newId(), sheet });

/**
 * Replace the map. Its results go with it, and Undo brings them all back.
 * @param {Sheet} sheet @param {string} name @param {Partial<State>} along what else comes with the map
 */
export function loadMap(sheet, name, along = {}, fromFile = false) {
  const map = { id: newId(), loadId: newId(), name, fromFile, sheet };
  const { target, imagineView, pen } = store.state;
  const tool = sheet.truth ? "walk" : sheet.seen.data.some((label) => label !== UNKNOWN) ? "brush" : "room";
  mapHistory.commit({
    map,
    target,
    imagineView,
    pen: { ...pen, tool },
    run: null,
    comparison: null,
    sweep: null,
    ...along,
  });
}
