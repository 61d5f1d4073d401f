// The controls of the next episode. Python says which policies, simulators and faults there are.

/** @import { State } from "../shared/shapes.d.ts" */
import { ask } from "../shared/calls.js";
import { DAR } from "../shared/constants.js";
import { bind, bindField, find, findAll, make, named, setOptions } from "../shared/dom.js";
import { store } from "../shared/state.js";
import { bindTarget } from "../shared/target.js";
import { Task } from "../shared/tasks.js";

const { policies, simulators, episodes } = DAR.navigate;

/** Each has its amount beside it, since a benchmark's row brings its own. @param {HTMLElement} fieldset */
function buildFaults(fieldset) {
  for (const { name, title, typical } of DAR.navigate.faults) {
    const [box, amount] = [make("input", { type: "checkbox" }), make("small")];
    fieldset.append(make("label", {}, box, title, amount));
    bind(
      box,
      ["episodeOptions"],
      ({ episodeOptions }) => Boolean(episodeOptions.faults[name]),
      (on) =>
        store.amend("episodeOptions", { faults: { ...store.state.episodeOptions.faults, [name]: on ? typical : 0 } }),
    );
    store.watch(["episodeOptions"], ({ episodeOptions }) => {
      amount.textContent = String(episodeOptions.faults[name] || "");
    });
  }
}

/** Says whether Habitat is here, once it has been chosen. @param {HTMLElement} note */
function showHabitat(note) {
  const task = new Task(({ message }) => note.replaceChildren(message));
  let wanted = false;
  store.watch(["episodeOptions"], ({ episodeOptions }) => {
    note.hidden = episodeOptions.simulator === "built-in";
    if (!note.hidden && !wanted) {
      note.textContent = "Looking for Habitat…";
      task.run(async (signal) => note.replaceChildren((await ask("navigate/habitat", {}, signal)).text));
    }
    wanted = !note.hidden;
  });
}

/** A replay shows its own target, and has no options. @param {HTMLElement} root */
function showTarget(root) {
  const replayed = (/** @type {State} */ { episode }) => (episode?.inputs ? null : episode?.recording?.target);
  bindTarget(
    find(root, "input", "[data-target]"),
    ["home", "episode"],
    (state) => replayed(state) ?? state.home?.target ?? "",
    (target) => store.amend("home", { target }),
    ({ home }) => home?.targets ?? [],
  );
  store.watch(["episode"], (state) => {
    for (const control of [...findAll(root, "select"), ...findAll(root, "input")])
      control.disabled = Boolean(replayed(state));
  });
}

/** @param {HTMLElement} root */
export function mountOptions(root) {
  const [policy, rival, simulator] = ["policy", "rival", "simulator"].map((name) =>
    find(root, "select", `[data-option=${name}]`),
  );
  const [seed, number] = ["seed", "number"].map((name) => find(root, "input", `[data-option=${name}]`));
  const seeds = DAR.imagine.numbers.find(({ name }) => name === "seed");
  Object.assign(seed, { min: seeds?.min, max: seeds?.max });
  number.max = `${Math.max(episodes - 1, 0)}`;
  store.watch(["episodeOptions"], ({ episodeOptions: chosen }) => {
    // A benchmark's row, or a kept page, may name what the app does not list.
    setOptions(policy, { ...policies, ...named([chosen.policy]), ...policies });
    setOptions(rival, { "": "Nobody", ...policies, ...named([chosen.rival].filter(Boolean)), ...policies });
    setOptions(simulator, { ...simulators, ...named([chosen.simulator]), ...simulators });
    find(root, "label", ":has([data-option=number])").hidden = chosen.simulator !== "episodes";
  });
  for (const [field, control] of Object.entries({ policy, rival, simulator, seed, number })) {
    bindField(control, "episodeOptions", /** @type {keyof typeof store.state.episodeOptions} */ (field));
  }
  buildFaults(find(root, "fieldset"));
  showHabitat(find(root, "p", ".dar-note"));
  showTarget(root);
}
