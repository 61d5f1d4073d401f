// The target and the settings. Python says which controls there are.

/** @import { Settings } from "../shared/messages.d.ts" */
/** @import { Status } from "../shared/status.js" */
/** @import { Choice, NumberField, Switch } from "./types.d.ts" */
import { ask } from "../shared/calls.js";
import { DAR } from "../shared/constants.js";
import { bind, bindField, button, find, findAll, make } from "../shared/dom.js";
import { mapHistory, store } from "../shared/state.js";
import { bindTarget } from "../shared/target.js";
import { Task } from "../shared/tasks.js";

const OWN = ["seed", "radius_m"]; // a recipe leaves these as they are
const SHOWN_WAIT_S = 3;

/** @param {NumberField} field */
function numberInput({ title, min, max, whole }) {
  return make("input", {
    type: "number",
    required: true,
    ariaLabel: title,
    min: `${min}`,
    max: `${max}`,
    step: whole ? "1" : "any",
  });
}

/** A checkbox, and an amount that is remembered while it is off. @param {Switch} field */
function switchFor(field) {
  const { name, title, meaning, amount, resting } = field;
  const [min, max, step] = field.slider.map(String);
  const ariaLabel = `${title}: ${amount.toLowerCase()}`;
  const [box, slider] = [
    make("input", { type: "checkbox" }),
    make("input", { type: "range", min, max, step, ariaLabel }),
  ];
  const exact = numberInput({ ...field, title: `${title}'s ${amount.toLowerCase()}` });
  const strength = () => Number(store.state.settings[name]) || (store.state.amounts[name] ?? resting);
  /** @param {number} value */
  const set = (value) =>
    store.set({
      settings: { ...store.state.settings, [name]: value },
      amounts: { ...store.state.amounts, [name]: value || strength() },
    });
  bind(
    box,
    ["settings"],
    ({ settings }) => Boolean(settings[name]),
    (on) => set(on ? strength() : 0),
  );
  bind(slider, ["settings"], strength, set);
  bind(exact, ["settings"], ({ settings }) => Number(settings[name]), set);
  const group = make(
    "div",
    { className: "dar-switch" },
    make("label", {}, box, title),
    make("p", {}, meaning),
    make("div", {}, slider, exact),
  );
  group.dataset.setting = name;
  return group;
}

/** @param {Choice} field */
function choiceInput({ title, options }) {
  if (typeof options[0] === "boolean") return make("input", { type: "checkbox" });
  return make("select", { ariaLabel: title }, ...options.map((option) => new Option(`${option}`)));
}

/** @param {NumberField | Choice} field */
function controlFor(field) {
  const input = "options" in field ? choiceInput(field) : numberInput(field);
  bindField(input, "settings", field.name);
  const label = make("label", {}, field.title, input);
  label.dataset.setting = field.name;
  return label;
}

/** The index of the recipe that these settings are, or -1. @param {Settings} settings */
const recipeOf = (settings) =>
  DAR.imagine.presets.findIndex((preset) =>
    Object.keys(settings).every((name) => OWN.includes(name) || preset.settings[name] === settings[name]),
  );

/** @param {HTMLSelectElement} select */
function bindRecipe(select) {
  select.append(
    make("option", { hidden: true, value: "-1" }, "Custom"),
    ...DAR.imagine.presets.map(({ title }, index) => new Option(title, `${index}`)),
  );
  bind(
    select,
    ["settings"],
    ({ settings }) => recipeOf(settings),
    (index) => {
      const own = Object.entries(store.state.settings).filter(([name]) => OWN.includes(name));
      mapHistory.commit({ settings: { ...DAR.imagine.presets[index].settings, ...Object.fromEntries(own) } });
    },
  );
}

/** A long run's time goes on the button, and a setting that cannot act says why. @param {HTMLElement} root @param {Status} status */
function showEstimates(root, status) {
  const task = new Task(status.refuse);
  /** @type {unknown[]} */
  let asked = [];
  store.watch(["settings", "map"], ({ settings, map }) => {
    if (asked[0] === settings && asked[1] === map.loadId) return;
    asked = [settings, map.loadId];
    task.run(async (signal) => {
      const { seconds, inert } = await ask("imagine/estimate", { sheet: map.sheet, settings }, signal);
      const wait = seconds < 100 ? `${Math.round(seconds)} s` : `${Math.round(seconds / 60)} min`;
      button(root, "run").textContent = seconds < SHOWN_WAIT_S ? "Imagine" : `Imagine (about ${wait})`;
      for (const group of [...findAll(root, "div", "[data-setting]"), ...findAll(root, "label", "[data-setting]")]) {
        const why = inert[group.dataset.setting ?? ""];
        group.dataset.inert = why ? `No effect: it needs ${why}.` : "";
      }
    });
  });
}

/** @param {HTMLElement} root @param {Status} status */
export function mountControls(root, status) {
  bindTarget(
    find(root, "input", "[data-target]"),
    ["target"],
    (state) => state.target,
    (name) => store.set({ target: name }),
  );
  bindRecipe(find(root, "select", "[data-recipe]"));
  find(root, "div", ".dar-options").prepend(...DAR.imagine.switches.map(switchFor));
  find(root, "div", ".dar-numbers").append(...DAR.imagine.numbers.map(controlFor));
  find(find(root, "details", ".dar-more"), "div").append(...DAR.imagine.more.map(controlFor));
  showEstimates(root, status);
}
