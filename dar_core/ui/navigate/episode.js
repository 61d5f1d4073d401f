// An episode as the page holds it, and what can be said of it.

/** @import { State } from "../shared/shapes.d.ts" */
/** @import { Line } from "../shared/status.js" */
/** @import { Action, Episode, EpisodeInputs, Home, Lane, Outcome, Recording } from "./types.d.ts" */
import { DAR } from "../shared/constants.js";
import { History } from "../shared/history.js";
import { newId, store } from "../shared/state.js";
import { BY_HAND } from "./events.js";

const TIE_SPL = 0.005;
export const AT_REST = { at: 0, playing: false, driving: false };
export const homeHistory = new History(store, "homeHistory");

/** @param {Episode | null} episode */
export const lanesOf = (episode) => episode?.recording?.lanes ?? [];

/** How many steps it has, counting step 0. @param {Episode | null} episode */
export const lengthOf = (episode) => Math.max(0, ...lanesOf(episode).map(({ shots }) => shots.length));

/** Take back each start that has come to nothing, so that what it replaced is on show again, at rest. */
export function withdrawEmpty() {
  while (store.state.episode && !lengthOf(store.state.episode) && store.state.homeHistory.past.length)
    homeHistory.undo(true);
  store.amend("playback", { playing: false, driving: false });
}

/** @type {(home: Home, state: State) => EpisodeInputs} */
export function episodeInputs({ whole, target, start, headingDeg }, { episodeOptions, matrix }) {
  const { policy, rival, ...options } = episodeOptions;
  return {
    whole,
    target,
    start,
    headingDeg,
    ...options,
    policies: rival ? [policy, rival] : [policy],
    matrix: matrix.fields,
  };
}

/** Whether Start would now run something else. @param {State} state */
export function isStale(state) {
  const { episode, home } = state;
  if (!episode?.inputs || !home) return false;
  const [then, now] = [episode.inputs, episodeInputs(home, state)].map((inputs) =>
    JSON.stringify({ ...inputs, whole: null }),
  );
  return then !== now;
}

/** @type {(name: string, inputs: EpisodeInputs) => Episode} */
export const newEpisode = (name, inputs) => ({
  id: newId(),
  name,
  status: "live",
  inputs,
  recording: null,
  driven: {},
  notes: [],
});

/** @type {(episode: Episode, lanes: Lane[], action: Action | null) => Episode} */
export function extended(episode, more, action) {
  const lanes = lanesOf(episode).map((lane, index) => ({
    ...lane,
    shots: [...lane.shots, ...more[index].shots],
    outcome: lane.outcome ?? more[index].outcome,
  }));
  return {
    ...episode,
    recording: episode.recording && { ...episode.recording, lanes },
    driven: action ? { ...episode.driven, [lengthOf(episode)]: action } : episode.driven,
    status: lanes.every(({ outcome }) => outcome) ? "ended" : "live",
  };
}

/** The episode as it was at step `at`, ready to go on from there. @type {(episode: Episode, at: number) => Episode} */
export function rewound(episode, at) {
  const lanes = lanesOf(episode).map((lane) =>
    lane.shots.length > at + 1 ? { ...lane, shots: lane.shots.slice(0, at + 1), outcome: null } : lane,
  );
  const driven = Object.fromEntries(Object.entries(episode.driven).filter(([step]) => Number(step) <= at));
  return {
    ...episode,
    id: newId(),
    status: "live",
    recording: episode.recording && { ...episode.recording, lanes },
    driven,
  };
}

/** Whether the first lane can be driven from step `at`. With no episode, Drive starts one. @type {(episode: Episode | null, at: number) => boolean} */
export function canDrive(episode, at) {
  const [first] = lanesOf(episode);
  return !episode || Boolean(episode.inputs && !(first?.outcome && at >= first.shots.length - 1));
}

/** The recording, in which steps taken by hand are not credited to the policy. @type {(episode: Episode) => Recording | null} */
export function credited({ recording, driven }) {
  const byHand = Object.keys(driven).length;
  if (!recording || !byHand) return recording;
  const [first, ...rest] = recording.lanes;
  const policy =
    byHand === first.shots.length - 1
      ? `Driven ${BY_HAND}`
      : `${first.policy}, with ${byHand} step${byHand > 1 ? "s" : ""} ${BY_HAND}`;
  return { ...recording, lanes: [{ ...first, policy }, ...rest] };
}

/** @param {string} policy */
export const titleOf = (policy) =>
  policy.replace(/^[^,]+(?=$|, with)/, (name) =>
    Object.hasOwn(DAR.navigate.policies, name) ? DAR.navigate.policies[name] : name,
  );

/** @type {(outcome: Outcome, target: string) => Line} */
function alone({ success, spl, steps, walked_m, shortest_m, cause, rule }, target) {
  if (!success) return [`Failed after ${steps} steps: ${cause}. Success is stopping ${rule}.`, "plain"];
  return [
    `Found the ${target} in ${steps} steps. It walked ${Number(walked_m).toFixed(1)} m where ${shortest_m.toFixed(1)} m would do, so SPL is ${spl.toFixed(2)}.`,
    "plain",
  ];
}

/** How a finished episode came out: for a race, who won and by what. @type {(recording: Recording) => Line} */
export function verdict({ lanes, target }) {
  const [winner, loser] = lanes
    .flatMap(({ policy, outcome }) => (outcome ? [{ ...outcome, title: `“${titleOf(policy)}”` }] : []))
    .sort((a, b) => b.spl - a.spl);
  if (!winner || (lanes.length > 1 && !loser)) return ["The recording ends here, before the episode did."];
  if (!loser) return alone(winner, target);
  if (!winner.success) return [`Neither found the ${target}.`, "plain"];
  if (!loser.success)
    return [
      `${winner.title} won: it found the ${target}, with SPL ${winner.spl.toFixed(2)}, and ${loser.title} failed: ${loser.cause}.`,
      "plain",
    ];
  if (winner.spl - loser.spl < TIE_SPL)
    return [`A tie: both found the ${target}, with SPL ${winner.spl.toFixed(2)}.`, "plain"];
  const saved = (loser.walked_m - winner.walked_m).toFixed(1);
  return [
    `${winner.title} won: it walked ${saved} m less than ${loser.title}, for an SPL of ${winner.spl.toFixed(2)} against ${loser.spl.toFixed(2)}.`,
    "plain",
  ];
}

/** @param {State} state */
export function phaseOf({ episode, playback }) {
  if (!episode) return "idle";
  if (!lengthOf(episode)) return "starting";
  return episode.status === "ended" && playback.at < lengthOf(episode) - 1 ? "replaying" : episode.status;
}

/** @type {(state: State) => Line} */
export function describe(state) {
  const { episode, playback, home } = state;
  if (!episode)
    return [
      home
        ? `${home.text} Click the map to set the start, or let the seed pick one. Then press Start.`.trim()
        : "Loading…",
    ];
  const recording = credited(episode);
  if (!recording || !lengthOf(episode))
    return [episode.inputs?.simulator === "built-in" ? "Starting…" : "Starting Habitat…"];
  const phase = phaseOf(state);
  /** @returns {Line} */
  const line = () => {
    if (playback.driving)
      return [
        "You are driving: ↑ or W goes forward, ← → or A and D turn, and Enter stops at the target. Hand back gives it to the agent.",
      ];
    if (phase === "ended") return verdict(recording);
    if (phase === "stopped") return ["Stopped. You can still scrub through the steps so far."];
    if (!episode.inputs)
      return [`Replaying a search for the ${recording.target}, from the ${recording.simulator} simulator.`];
    return [playback.playing ? `Looking for the ${recording.target}.` : "Paused. Press play to go on."];
  };
  const [text, tone] = line();
  const late = phase === "ended" ? recording.lanes.flatMap(({ outcome }) => outcome?.notes ?? []) : [];
  return [[text, ...new Set([...episode.notes, ...late])].join(" "), tone];
}
