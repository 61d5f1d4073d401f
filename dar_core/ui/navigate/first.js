// The Navigate tab's part of the state, as a new visitor finds it.

/** @import { TabState } from "./types.d.ts" */
import { DAR } from "../shared/constants.js";

/** @type {TabState} */
export const FIRST = {
  home: null,
  episodeOptions: {
    policy: Object.keys(DAR.navigate.policies)[0],
    rival: "",
    simulator: "built-in",
    number: 0,
    seed: 0,
    faults: {},
  },
  episode: null,
  playback: { at: 0, playing: false, driving: false },
  navigateView: {
    layers: { imagined: true, belief: true, frontiers: true, path: true, trail: true, shortest: true },
    camera: "colour",
    speed: 10,
    table: false,
  },
  benchmark: null,
  homeHistory: { past: [], future: [] },
};
