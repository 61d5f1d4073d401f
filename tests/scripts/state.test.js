import assert from "node:assert/strict";
import { beforeEach, test } from "node:test";
import { adopt, scoreOf, withScore } from "../../dar_core/ui/knowledge/matrix.js";
import { events, Refusal } from "../../dar_core/ui/shared/calls.js";
import {
  blankSheet,
  editedMap,
  firstState,
  inputsOf,
  loadMap,
  mapHistory,
  staleness,
  store,
} from "../../dar_core/ui/shared/state.js";
import { Store } from "../../dar_core/ui/shared/store.js";
import { follow } from "../../dar_core/ui/shared/tasks.js";
import { editMatrix, matrixHistory } from "../../dar_core/ui/shared/words.js";

const aMoment = () => new Promise((resolve) => setTimeout(resolve));
beforeEach(() => store.set(firstState()));

test("a watcher hears of its own keys, and never in the middle of another", () => {
  const [own, heard] = [new Store({ a: 0, b: 0, c: 0 }), []];
  own.watch(["a"], ({ a }) => {
    own.set({ b: a });
    heard.push(`a${a}`);
  });
  own.watch(["b"], ({ b }) => heard.push(`b${b}`));
  own.set({ c: 1, a: 0 });
  own.set({ a: 2 });
  assert.deepEqual(heard, ["a0", "b0", "a2", "b2"]);
});

test("a new map drops the old one's results, and Undo brings everything back", () => {
  store.set({ run: { id: "run" }, sweep: { id: "sweep" } });
  const before = store.state;
  loadMap(blankSheet(), "Other", { target: "bed" });
  assert.deepEqual([store.state.run, store.state.sweep, store.state.target], [null, null, "bed"]);
  mapHistory.undo();
  for (const key of ["map", "target", "run", "sweep"]) assert.equal(store.state[key], before[key]);
  mapHistory.redo();
  assert.equal(store.state.map.name, "Other");
});

test("a history of large maps is cut short, but never to nothing", () => {
  const large = () => ({ ...blankSheet(), seen: { data: new Uint8Array(3e7) } });
  for (let edits = 0; edits < 6; edits++) mapHistory.commit({ map: editedMap(large()) });
  assert.equal(store.state.mapHistory.past.length, 3);
});

test("a result names the inputs that have changed since", () => {
  const then = inputsOf(store.state);
  store.set({ settings: { ...then.settings } });
  assert.equal(staleness(then, store.state), "");
  store.set({ map: editedMap(blankSheet()) });
  assert.equal(staleness(then, store.state), "The map has changed.");
  store.amend("settings", { seed: 5 });
  assert.equal(staleness(then, store.state), "The map and settings have changed.");
  assert.equal(staleness(then, store.state, ["matrix"]), "");
});

test("typing one score is one edit, and a namesake does not replace a shelved matrix", () => {
  const { fields } = store.state.matrix;
  const entry = { relation: "fused", row: 2, column: 1 };
  for (const score of [0.1, 0.125]) editMatrix("entry", withScore(store.state.matrix.fields, entry, score));
  const edited = store.state.matrix.fields;
  assert.deepEqual(
    [scoreOf(edited, entry), scoreOf(edited, { ...entry, row: 1 }), edited.source],
    [0.125, 0, `${fields.source} Edited.`],
  );
  matrixHistory.undo();
  assert.equal(store.state.matrix.fields, fields);
  for (const each of [fields, edited, fields]) adopt("m.csv", each);
  assert.deepEqual(Object.keys(store.state.shelf), ["m.csv", "m.csv (2)"]);
});

test("a job runs while the store says so, and a refusal brings back what it replaced", async () => {
  const [signals, said] = [[], []];
  const status = { clear() {}, refuse: ({ message }) => said.push(message) };
  const stop = follow(
    "comparison",
    status,
    ({ plan }) => !plan,
    async ({ id }, amend, signal) => {
      signals.push(signal);
      if (id === "refused") throw new Refusal("No.");
      amend({ plan: id });
      await aMoment();
      amend({ plan: "too late" });
    },
  );
  store.set({ comparison: { id: "first", status: "running", before: null } });
  stop();
  await aMoment();
  const stopped = store.state.comparison;
  assert.deepEqual([stopped.status, stopped.plan, signals[0].aborted], ["stopped", "first", true]);
  store.set({ comparison: { id: "refused", status: "running", before: stopped } });
  await aMoment();
  assert.deepEqual([store.state.comparison, said], [stopped, ["No."]]);
});

test("events are whole, wherever the network cuts them", async () => {
  const bytes = new TextEncoder().encode(':\n\ndata: {"a":"m²"}\n\ndata: 2\n\ndata: cut sho');
  const found = [];
  const body = ReadableStream.from(Array.from(bytes, (byte) => Uint8Array.of(byte)));
  for await (const data of events(new Response(body), () => {})) found.push(data);
  assert.deepEqual(found, ['{"a":"m²"}', "2"]);
});
