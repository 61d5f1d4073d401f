// Side by side: one seed under several settings, on the user's map or on a demonstration's own.

/** @import { State } from "../shared/shapes.d.ts" */
/** @import { Line } from "../shared/status.js" */
/** @import { Comparison } from "./types.d.ts" */
import { stream } from "../shared/calls.js";
import { DAR } from "../shared/constants.js";
import { bindChoice, bindField, button, find, make, named, press, saveMenu, setOptions } from "../shared/dom.js";
import { offerFigures } from "../shared/figures.js";
import { unpack } from "../shared/packing.js";
import { Plot } from "../shared/plot.js";
import { INPUTS, inputsOf, newId, requestOf, staleness, store } from "../shared/state.js";
import { Status } from "../shared/status.js";
import { follow, replaced } from "../shared/tasks.js";
import { channelOf, Panels } from "./panels.js";

const { contrasts, demonstrations } = DAR.compare;

/** @param {Comparison} comparison */
const isEmpty = ({ plan }) => !plan;

/** A demonstration has its own map, target and settings. @param {State} state */
function staleText(state) {
  const { comparison } = state;
  return comparison ? staleness(comparison.inputs, state, comparison.name in demonstrations ? ["matrix"] : INPUTS) : "";
}

/** @type {(state: State) => Line} */
function describe(state) {
  const { comparison } = state;
  if (!comparison) return ["Choose what to compare."];
  const { plan, status } = comparison;
  if (!plan) return ["Starting…"];
  if (staleText(state)) return [`${staleText(state)} Choose a comparison again to bring it up to date.`];
  const stopped = status === "stopped" ? "Stopped. " : "";
  return [`${stopped}${plan.caption}`, status === "done" ? "plain" : "quiet"];
}

/** @param {string} name */
function start(name, later = 0) {
  const before = replaced(store.state.comparison, isEmpty);
  store.set({
    comparison: {
      id: newId(),
      status: "running",
      inputs: inputsOf(store.state),
      before,
      name,
      later,
      plan: null,
      panels: [],
      figures: null,
    },
  });
}

/** @param {Status} status */
function followComparisons(status) {
  return follow("comparison", status, isEmpty, async ({ name, later, inputs }, amend, signal) => {
    status.clear();
    const request = requestOf(inputs);
    const messages =
      name in demonstrations
        ? stream("compare/demonstrate", { name, later, matrix: request.matrix }, signal)
        : stream("compare/contrast", { name, later, mapName: inputs.map.name, ...request }, signal);
    const panels = [];
    for await (const message of messages) {
      if (message.kind === "panel") panels.push(await unpack(message.panel));
      if (message.kind === "shares") amend({ figures: message.figures });
      else amend({ panels: [...panels], before: null, ...(message.kind === "plan" && { plan: message }) });
    }
  });
}

/** @param {HTMLElement} group @param {Record<string, string>} titles */
function buildButtons(group, titles) {
  for (const [name, title] of Object.entries(titles)) {
    const each = make("button", { onclick: () => start(name) }, title);
    each.dataset.contrast = name;
    group.append(each);
    store.watch(["comparison"], ({ comparison }) => press(each, comparison?.name === name));
  }
}

/** @param {HTMLElement} root the whole tab */
export function mountContrast(root) {
  const card = find(root, "section", ".dar-contrast");
  const status = new Status(find(root, "p", ".dar-status"), describe, { shows: ["comparison"], causes: INPUTS });
  const [shares, channel] = [new Plot(find(card, "div", ".dar-shares")), find(card, "select", "[data-channel]")];
  const panels = new Panels(card);
  saveMenu(card, (name) => {
    if (name === "shares") shares.save("dar-shares.svg");
    else offerFigures(status, { "Side by side": () => panels.picture }, store.state.comparison?.plan?.caption);
  });
  buildButtons(find(card, "span", "[data-contrasts]"), contrasts);
  buildButtons(find(card, "span", "[data-demonstrations]"), demonstrations);
  bindChoice(card, "compareView", "show");
  bindField(find(card, "input", "[data-changes]"), "compareView", "changes");
  channel.onchange = () => store.amend("compareView", { channel: channel.value });
  button(card, "reseed").onclick = () => {
    const { comparison } = store.state;
    if (comparison) start(comparison.name, comparison.later + 1);
  };
  button(card, "stop").addEventListener("click", followComparisons(status));
  store.watch(["comparison", "compareView", ...INPUTS], (state) => {
    const { comparison } = state;
    root.dataset.state = comparison?.status ?? "idle";
    button(card, "stop").disabled = comparison?.status !== "running";
    find(card, "button", "[data-save=figure]").disabled = !comparison?.panels.length;
    find(card, "button", "[data-save=shares]").disabled = !comparison?.figures;
    button(card, "reseed").disabled = !comparison;
    find(card, "span", "[data-seed]").textContent = comparison?.plan ? `Seed ${comparison.plan.seed}` : "";
    find(card, "span", ".dar-stale").hidden = !staleText(state);
    setOptions(channel, named(comparison?.plan?.channels ?? []));
    channel.value = channelOf(state);
    shares.show(comparison?.figures?.[channelOf(state)] ?? null);
  });
  store.watch(["tab", "map"], ({ tab, map, comparison }) => {
    if (tab === "compare" && map.id && !comparison) start(Object.keys(contrasts)[0]);
  });
}
