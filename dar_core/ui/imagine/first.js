// The Imagine tab's part of the state, as a new visitor finds it.

/** @import { TabState } from "./types.d.ts" */
import { FLOOR } from "../shared/constants.js";

/** @type {TabState} */
export const FIRST = {
  pen: { tool: "walk", label: FLOOR, sizeM: 0.4, turned: false },
  amounts: {},
  imagineView: { layers: { belief: true, goal: true, path: true }, sample: 0 },
  run: null,
  glance: null,
  due: false,
};
