// A run of the model on the painted map: starting one, and taking in what it sends.

/** @import { Inputs, State } from "../shared/shapes.d.ts" */
/** @import { Line, Status } from "../shared/status.js" */
/** @import { Run, RunMessage } from "./types.d.ts" */
import { stream } from "../shared/calls.js";
import { DAR } from "../shared/constants.js";
import { unpack } from "../shared/packing.js";
import { inputsOf, newId, requestOf, staleness, store } from "../shared/state.js";
import { follow, replaced } from "../shared/tasks.js";

/** @param {Run} run */
const isEmpty = ({ frames, result }) => !frames.length && !result;

/** The last run stays until a new one has something. @type {(state: State) => Run | null} */
export const lastRun = ({ run }) => (run && isEmpty(run) ? run.before : run);

/** There is a glance only while the last run is out of date. @type {(state: State) => Run | null} */
export const shownRun = (state) => state.glance ?? lastRun(state);

/** Whether a new result is on its way. @param {State} state */
export const isComing = ({ run, due }) => due || (run?.status === "running" && !run.result);

/** @param {State} state */
export const chosenSample = (state) =>
  state.glance ? 0 : Math.min(state.imagineView.sample, Number(lastRun(state)?.inputs.settings.samples ?? 1) - 1);

/** @type {(state: State, how?: Partial<Pick<Run, "asked" | "quiet">>) => Run} */
export const newRun = (state, { asked = false, quiet = false } = {}) => ({
  id: newId(),
  status: "running",
  inputs: inputsOf(state),
  before: replaced(state.run, isEmpty),
  asked,
  quiet,
  seen: null,
  timeline: null,
  frames: [],
  result: null,
  effect: null,
});

/** @param {Parameters<typeof newRun>[1]} [how] */
export const startRun = (how) => store.set({ run: newRun(store.state, how) });

/** `run`, with one more message. @type {(run: Run, message: RunMessage) => Promise<Run>} */
export async function extended(run, packed) {
  const message = await unpack(packed);
  if (message.kind === "timeline") return { ...run, seen: message.seen, timeline: message.timeline, frames: [] };
  const next = { ...run, before: null, frames: [...run.frames, ...message.frames] };
  return message.kind === "frames" ? next : { ...next, seen: message.seen, result: message.result };
}

/** What the user changed, in a few words; "" if that was nothing, or the map or the noise. @type {(then: Inputs, now: Inputs) => string} */
export function causeOf(then, now) {
  if (then.map.id !== now.map.id || then.settings.seed !== now.settings.seed) return "";
  const { switches, numbers, more } = DAR.imagine;
  const causes = [...switches, ...numbers, ...more]
    .filter(({ name }) => then.settings[name] !== now.settings[name] && !["samples", "radius_m"].includes(name))
    .map(({ name, title }) => {
      const [was, is] = [then.settings[name], now.settings[name]];
      const flips = typeof is === "boolean" || (switches.some((each) => each.name === name) && !(was && is));
      return flips ? `${title} ${is ? "on" : "off"}` : `${title} ${was} → ${is}`;
    });
  if (then.target !== now.target) causes.push(`Target ${then.target} → ${now.target}`);
  if (then.matrix.id !== now.matrix.id) causes.push("Another matrix");
  return causes.length > 2 ? "Several settings changed" : causes.join(", ");
}

/** @param {Status} status @returns {() => void} its Stop */
export function followRuns(status) {
  return follow("run", status, isEmpty, async (first, amend, signal) => {
    const { inputs, asked, quiet, before } = first;
    const cause = before?.result ? causeOf(before.inputs, inputs) : "";
    const earlier = (cause && before?.result?.samples) || [];
    let run = first;
    if (!quiet) status.clear();
    for await (const message of stream("imagine/run", { ...requestOf(inputs), asked, earlier }, signal)) {
      if (message.kind === "changes") run = { ...run, effect: { cause, samples: message.samples } };
      else run = await extended(run, message);
      if (!quiet || run.result) amend(run);
    }
  });
}

/** @type {(state: State) => Line} */
export function describe(state) {
  const { map, glance } = state;
  const [shown, coming] = [shownRun(state), isComing(state)];
  if (coming && !glance) return ["Imagining…"];
  if (!shown)
    return [map.id ? "Paint what the robot has seen, or press Imagine to dream up a home from nothing." : "Loading…"];
  const stale = !glance && staleness(shown.inputs, state);
  if (stale) return [`${stale} Press Imagine to bring the result up to date.`];
  if (!shown.result) return ["Stopped. You can still scrub through the steps so far."];
  const [x, y] = (map.fromFile && shown.result.goalM) || [];
  const where =
    x === undefined || y === undefined
      ? ""
      : ` In the map's frame, the goal is at x = ${x.toFixed(2)} m, y = ${y.toFixed(2)} m.`;
  const rest = glance && !coming ? " This is a glance; press Imagine for the whole home." : "";
  return [shown.result.explanation + where + rest, "plain"];
}
