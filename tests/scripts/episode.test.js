import assert from "node:assert/strict";
import { test } from "node:test";
import { canDrive, credited, extended, rewound, titleOf, verdict } from "../../dar_core/ui/navigate/episode.js";
import { doing, eventsAt, stretches } from "../../dar_core/ui/navigate/events.js";

const found = (spl, walked_m) => ({ success: true, spl, walked_m, shortest_m: 4, steps: 30 });
const failed = { success: false, spl: 0, cause: "stuck", steps: 500, rule: "near it" };
const lane = (policy, length, outcome = null) => ({
  policy,
  shots: Array.from({ length }, (_, step) => ({ step })),
  outcome,
});
const episode = (lanes, driven = {}) => ({
  id: "a",
  status: "live",
  inputs: {},
  driven,
  recording: { target: "bed", lanes },
});
const told = (...outcomes) =>
  verdict({ target: "bed", lanes: outcomes.map((each, at) => lane(["nearest", "mine"][at], 1, each)) })[0];

test("a race says who won, and by what", () => {
  assert.equal(
    told(found(0.5, 8), found(0.8, 5)),
    "“mine” won: it walked 3.0 m less than “Nearest frontier”, for an SPL of 0.80 against 0.50.",
  );
  assert.match(told(found(0.5, 8), failed), /^“Nearest frontier” won: .* “mine” failed: stuck\.$/);
  assert.match(told(found(0.5, 8), found(0.501, 8)), /^A tie/);
  assert.equal(told(failed, failed), "Neither found the bed.");
  assert.match(told(found(0.5, 8), null), /before the episode did/);
  assert.match(told(failed), /^Failed after 500 steps: stuck/);
});

test("steps by hand are not credited to the policy", () => {
  const next = extended(episode([lane("default", 3)]), [lane("", 1)], "left");
  assert.deepEqual(next.driven, { 3: "left" });
  assert.equal(titleOf(credited(next).lanes[0].policy), "DAR, our default, with 1 step by hand");
  assert.equal(credited(episode([lane("default", 2)], { 1: "left" })).lanes[0].policy, "Driven by hand");
});

test("going back keeps only what had happened by then", () => {
  const race = { ...episode([lane("a", 9, failed), lane("b", 3, failed)], { 2: "left", 6: "stop" }), status: "ended" };
  const { recording, driven, status, id } = rewound(race, 4);
  assert.deepEqual([recording.lanes, driven, status], [[lane("a", 5), lane("b", 3, failed)], { 2: "left" }, "live"]);
  assert.notEqual(id, race.id);
  assert.deepEqual(
    [canDrive(race, 7), canDrive(race, 8), canDrive({ ...race, inputs: null }, 0)],
    [true, false, false],
  );
});

test("a step's events and the trail's stretches are told, from an earlier release's recording too", () => {
  const shots = [
    { pose: [0, 0], walked: 0, collisions: 0, inView: false },
    { pose: [5, 0], walked: 0.25, collisions: 0, inView: false, progress: "away", thought: {} },
    { pose: [5, 0], walked: 0.25, collisions: 1, inView: true, progress: null, state: "explore", byHand: true },
    { pose: [5, 5], walked: 0.5, collisions: 1, inView: true, progress: "nearer", state: "approach" },
    { pose: [5, 9], walked: 0.75, collisions: 1, inView: false, progress: "nearer" },
  ];
  assert.deepEqual(
    shots.map((_, at) => eventsAt(shots, at).join()),
    ["", "decision", "sighting,bump", "", ""],
  );
  assert.deepEqual(
    stretches(shots).map(({ progress, points }) => `${progress} ${points.join(" ")}`),
    ["away 0,0 5,0", "nearer 5,0 5,5 5,9"],
  );
  assert.deepEqual([shots[2], shots[3], { seesTarget: true }].map(doing), ["by hand", "approach", "approach"]);
  assert.deepEqual(eventsAt([{ seesTarget: false }, { seesTarget: true }], 1), ["sighting"]);
});
