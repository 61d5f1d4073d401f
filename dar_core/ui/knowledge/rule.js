// The settings that decide a prediction. They are the same ones that every other tab runs with.

import { DAR } from "../shared/constants.js";
import { bindField, find, findAll, make } from "../shared/dom.js";
import { store } from "../shared/state.js";

/** @param {HTMLElement} root */
export function mountRule(root) {
  const { rules, limits } = DAR.knowledge;
  const presets = find(root, "select", "[data-rule]");
  presets.replaceChildren(
    ...Object.keys(rules).map((title) => new Option(title)),
    make("option", { hidden: true }, "Your rule"),
  );
  presets.onchange = () => store.amend("settings", rules[presets.value]);
  for (const control of [...findAll(root, "input", "[data-field]"), ...findAll(root, "select", "[data-field]")]) {
    const name = control.dataset.field ?? "";
    if (name in limits) Object.assign(control, { min: `${limits[name][0]}`, max: `${limits[name][1]}` });
    bindField(control, "settings", name);
  }
  store.watch(["settings"], ({ settings }) => {
    const matches = (/** @type {string} */ title) =>
      Object.entries(rules[title]).every(([name, value]) => settings[name] === value);
    presets.value = Object.keys(rules).find(matches) ?? "Your rule";
    find(root, "input", "[data-field=least_confidence]").disabled = settings.base_rate === "none";
  });
}
