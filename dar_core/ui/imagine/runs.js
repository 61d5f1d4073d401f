// A run of the model on the painted map: starting one, and taking in what it sends.

/** @import { State } from "../shared/shapes.d.ts" */
/** @import { Line, Status } from "../shared/status.js" */
/** @import { Run, RunMessage } from "./types.d.ts" */
import { stream } from "../shared/calls.js";
import { unpack } from "../shared/packing.js";
import { inputsOf, newId, requestOf, staleness, store } from "../shared/state.js";
import { follow, replaced } from "../shared/tasks.js";

/** @param {Run} run */
const isEmpty = ({ frames, result }) => !frames.length && !result;

/** The last run stays on show until a new one has something. @type {(state: State) => Run | null} */
export const shownRun = ({ run }) => (run && isEmpty(run) ? run.before : run);

/** A run that was not `asked` for is made only if it will be quick. @type {(state: State, asked: boolean) => Run} */
export const newRun = (state, asked) => ({
  id: newId(),
  status: "running",
  inputs: inputsOf(state),
  before: replaced(state.run, isEmpty),
  asked,
  seen: null,
  timeline: null,
  frames: [],
  result: null,
});

/** @param {boolean} asked */
export const startRun = (asked) => store.set({ run: newRun(store.state, asked) });

/** `run`, with one more message. @type {(run: Run, message: RunMessage) => Promise<Run>} */
export async function extended(run, packed) {
  const message = await unpack(packed);
  if (message.kind === "timeline") return { ...run, seen: message.seen, timeline: message.timeline, frames: [] };
  const next = { ...run, before: null, frames: [...run.frames, ...message.frames] };
  return message.kind === "frames" ? next : { ...next, seen: message.seen, result: message.result };
}

/** @param {Status} status @returns {() => void} its Stop */
export function followRuns(status) {
  return follow("run", status, isEmpty, async (first, amend, signal) => {
    let run = first;
    for await (const message of stream("imagine/run", { ...requestOf(run.inputs), asked: run.asked }, signal)) {
      run = await extended(run, message);
      amend(run);
    }
    if (isEmpty(run)) status.say("These settings take a while, so press Imagine when you are ready.");
  });
}

/** @type {(state: State) => Line} */
export function describe(state) {
  const { run, map } = state;
  if (run?.status === "running") return ["Imagining…"];
  if (!run)
    return [
      map.id
        ? "Paint what the robot has seen, then press Imagine. A blank map dreams up a home from nothing."
        : "Loading…",
    ];
  const stale = staleness(run.inputs, state);
  if (stale) return [`${stale} Press Imagine to bring the result up to date.`];
  if (!run.result) return ["Stopped. You can still scrub through the steps so far."];
  const [x, y] = (map.fromFile && run.result.goalM) || [];
  const where =
    x === undefined || y === undefined
      ? ""
      : ` In the map's frame, the goal is at x = ${x.toFixed(2)} m, y = ${y.toFixed(2)} m.`;
  return [run.result.explanation + where, "plain"];
}
