// One setting swept over many seeds. Only whole seeds arrive, so every value has the same ones.

/** @import { State } from "../shared/shapes.d.ts" */
/** @import { Line } from "../shared/status.js" */
/** @import { Sweep } from "./types.d.ts" */
import { stream } from "../shared/calls.js";
import { DAR } from "../shared/constants.js";
import { bindField, button, find, findAll, make, onClicks, press, setOptions } from "../shared/dom.js";
import { boxOf, extentOf } from "../shared/grid.js";
import { thumbnail } from "../shared/layers.js";
import { unpack } from "../shared/packing.js";
import { Plot } from "../shared/plot.js";
import { INPUTS, inputsOf, newId, requestOf, staleness, store } from "../shared/state.js";
import { Status } from "../shared/status.js";
import { follow, replaced } from "../shared/tasks.js";

/** @param {Sweep} sweep */
const isEmpty = ({ points }) => !points.length;

/** @type {(state: State) => Line} */
function describe({ sweep }) {
  if (!sweep) return ["Charts with 95% intervals fill in, a seed at a time."];
  const done = new Set(sweep.points.map(({ seed }) => seed)).size;
  const stage = { running: "Running:", stopped: "Stopped at", done: "Done:" }[sweep.status];
  return [`${stage} ${done} of ${sweep.seeds} seeds.${done === 1 ? " One seed gives no interval." : ""}`];
}

/** The samples behind the points at one value. */
class Gallery {
  /** @type {number | null} */
  #value = null;
  #id = "";

  /** @param {HTMLElement} root */
  constructor(root) {
    this.root = root;
    store.watch(["sweep"], ({ sweep }) => {
      const id = sweep && !isEmpty(sweep) ? sweep.id : "";
      if (id !== this.#id) this.#build(id && sweep ? sweep : null);
      this.#id = id;
    });
  }

  /** @param {number} value */
  async show(value) {
    const { sweep } = store.state;
    if (!sweep) return;
    this.#value = value;
    const samples = await unpack(sweep.samples.filter((each) => each.value === value));
    if (this.#value !== value || this.#id !== sweep.id) return;
    find(this.root, "h3").textContent = `${DAR.compare.sweeps[sweep.name]} at ${value}`;
    for (const each of findAll(this.root, "button")) press(each, each.value === `${value}`);
    const figures = samples.map(({ seed, sample }) =>
      make(
        "figure",
        {},
        thumbnail(sample, sweep.inputs.map.sheet.seen, extentOf(sample) ?? boxOf(sample)),
        make("figcaption", {}, `Seed ${seed}`),
      ),
    );
    find(this.root, "div", ".dar-samples").replaceChildren(...figures);
    this.root.scrollIntoView({ behavior: "smooth", block: "nearest" });
  }

  /** @param {Sweep | null} sweep */
  #build(sweep) {
    const values = [...new Set(sweep?.points.map(({ value }) => value))];
    [this.root.hidden, this.#value] = [!sweep, null];
    find(this.root, "h3").textContent = "See the maps at";
    find(this.root, "div", ".dar-samples").replaceChildren();
    find(this.root, "div", ".dar-group").replaceChildren(
      ...values.map((value) => make("button", { value: `${value}`, onclick: () => this.show(value) }, `${value}`)),
    );
  }
}

/** It goes on from the seeds that the page already has. @param {Status} status */
function followSweeps(status) {
  return follow("sweep", status, isEmpty, async ({ name, method, seeds, inputs, points, samples }, amend, signal) => {
    status.clear();
    for await (const more of stream(
      "compare/sweep",
      { ...requestOf(inputs), name, method, seeds, points, mapName: inputs.map.name },
      signal,
    )) {
      [points, samples] = [
        [...points, ...more.points],
        [...samples, ...more.samples],
      ];
      amend({ points, samples, figure: more.figure });
    }
  });
}

function start() {
  const { compareView, sweep } = store.state;
  const job = { id: newId(), inputs: inputsOf(store.state), before: replaced(sweep, isEmpty) };
  store.set({
    sweep: {
      ...job,
      status: "running",
      name: compareView.swept,
      method: compareView.method in DAR.compare.methods ? compareView.method : "",
      seeds: compareView.seeds,
      points: [],
      samples: [],
      figure: null,
    },
  });
}

function swap() {
  const { sweep } = store.state;
  if (sweep?.before)
    store.set({ sweep: { ...sweep.before, before: isEmpty(sweep) ? null : replaced(sweep, isEmpty) } });
}

/** @param {HTMLElement} card */
export function mountSweep(card) {
  const status = new Status(find(card, "span", "[data-progress]"), describe, {
    shows: ["sweep"],
    causes: [...INPUTS, "compareView"],
  });
  const gallery = new Gallery(find(card, "div", ".dar-gallery"));
  const curves = new Plot(find(card, "div", ".dar-curves"), ({ x }) => gallery.show(Number(x)));
  const [swept, seeds] = [find(card, "select", "[data-swept]"), find(card, "input", "[data-seeds]")];
  setOptions(swept, DAR.compare.sweeps);
  const method = find(card, "select", "[data-method]");
  setOptions(method, DAR.compare.methods);
  method.hidden = method.length < 2;
  bindField(method, "compareView", "method");
  seeds.max = `${DAR.compare.mostSeeds}`;
  bindField(swept, "compareView", "swept");
  bindField(seeds, "compareView", "seeds");
  onClicks(card, {
    sweep() {
      if (!status.accepts(card)) return;
      start();
      card.scrollIntoView({ behavior: "smooth" });
    },
    stop: followSweeps(status),
    earlier: swap,
  });
  store.watch(["sweep", ...INPUTS], (state) => {
    const { sweep } = state;
    const stale = sweep ? staleness(sweep.inputs, state) : "";
    card.dataset.state = sweep?.status ?? "idle";
    button(card, "stop").disabled = sweep?.status !== "running";
    button(card, "earlier").hidden = !sweep?.before;
    Object.assign(find(card, "span", ".dar-stale"), { hidden: !stale, title: stale });
    curves.element.hidden = !sweep;
    curves.show(sweep?.figure ?? null);
  });
  return { curves, status };
}
