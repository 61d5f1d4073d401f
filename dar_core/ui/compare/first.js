// The Compare tab's part of the state, as a new visitor finds it.

/** @import { TabState } from "./types.d.ts" */
import { DAR } from "../shared/constants.js";

/** @type {TabState} */
export const FIRST = {
  comparison: null,
  sweep: null,
  compareView: {
    show: "map",
    channel: "",
    changes: true,
    swept: Object.keys(DAR.compare.sweeps)[0],
    method: "",
    seeds: 12,
  },
};
