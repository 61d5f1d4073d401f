// What happened at each step of a lane. A recording from an earlier release tells less, and gets what can be told.

/** @import { Cell } from "../shared/messages.d.ts" */
/** @import { EpisodeStep, Progress } from "./types.d.ts" */

export const BY_HAND = "by hand";
const LEAST_WASTE_M = 0.05;

/** @param {Record<string, number>} waste */
export const wastedParts = (waste = {}) => Object.entries(waste).filter(([, metres]) => metres >= LEAST_WASTE_M);

/** The agent's state, or that it was driven. @param {EpisodeStep} step */
export const doing = ({ byHand, state, seesTarget }) =>
  byHand ? BY_HAND : (state ?? (seesTarget ? "approach" : "explore"));

/** @type {(shots: EpisodeStep[], at: number) => ("decision" | "sighting" | "bump")[]} */
export function eventsAt(shots, at) {
  const [now, before] = [shots[at], shots[at - 1]];
  const sees = (/** @type {EpisodeStep | undefined} */ step) => step?.inView ?? step?.seesTarget;
  const happened = {
    decision: now.thought,
    sighting: sees(now) && !sees(before),
    bump: now.collisions > (before?.collisions ?? 0),
  };
  return /** @type {const} */ (["decision", "sighting", "bump"]).filter((name) => happened[name]);
}

/** The trail in stretches, along each of which the steps made the same progress. @param {EpisodeStep[]} shots */
export function stretches(shots) {
  /** @type {{progress: Progress | null, points: Cell[]}[]} */
  const found = [];
  const point = (/** @type {number} */ at) => /** @type {Cell} */ (shots[at].pose.slice(0, 2));
  for (const [at, { progress = null, walked }] of shots.entries()) {
    if (!at || walked === shots[at - 1].walked) continue;
    if (found.at(-1)?.progress !== progress) found.push({ progress, points: [point(at - 1)] });
    found[found.length - 1].points.push(point(at));
  }
  return found;
}
