// Every way that a map arrives: an example, a generated home, a walk, or files. The latest asked for wins.

/** @import { Cell } from "../shared/messages.d.ts" */
/** @import { Status } from "../shared/status.js" */
/** @import { OpenedFile } from "./types.d.ts" */
import { ask } from "../shared/calls.js";
import { DAR, exampleTitle } from "../shared/constants.js";
import { askLayout, bindExamples, fileChooser, find, named, onClicks, setOptions } from "../shared/dom.js";
import { unpack } from "../shared/packing.js";
import { blankSheet, editedMap, loadMap, mapHistory, newId, store } from "../shared/state.js";
import { Task } from "../shared/tasks.js";
import { extended, newRun, startRun } from "./runs.js";

/** @typedef {{files: File[], layout: string | null, floor: string | null, cellM: number | null}} Opening */

export class Loader {
  /** The files behind the bar or the question, which are read again after each choice. @type {Opening} */
  #opening = { files: [], layout: null, floor: null, cellM: null };

  /** @param {HTMLElement} root @param {Status} status */
  constructor(root, status) {
    this.root = root;
    this.status = status;
    this.bar = find(root, "div", ".dar-opened");
    this.floor = find(root, "select", "[data-floor]");
    this.size = find(root, "input", "[data-cell]");
    this.showName = bindExamples(
      find(root, "select", "[data-examples]"),
      ["map"],
      ({ map }) => map.name,
      (name) => this.#example(name),
    );
    this.task = new Task((refusal) => {
      this.showName();
      status.refuse(refusal);
      askLayout(root, refusal.choices, (layout) => this.#open({ layout }));
    });
    [this.size.min, this.size.max] = DAR.imagine.cellRangeM.map((metres) => `${100 * metres}`);
    this.size.oninput = () => status.clear();
    this.size.onchange = () => status.accepts(this.bar) && this.#open({ cellM: this.size.valueAsNumber / 100 });
    this.floor.onchange = () => this.#open({ floor: this.floor.value });
    fileChooser(root, (files) => this.#open({ files, layout: null, floor: null, cellM: null }));
    onClicks(root, { generate: () => this.#generate(), blank: () => this.#blank() });
    store.watch(["map"], ({ map }) => {
      this.bar.hidden ||= this.bar.dataset.load !== map.loadId;
    });
    if (!store.state.map.id) this.#first();
  }

  /** @param {Cell} to */
  walk(to) {
    this.#load(async (signal) => {
      const { id, sheet } = store.state.map;
      const walked = await unpack(await ask("imagine/walk", { sheet, to }, signal));
      if (signal.aborted || id !== store.state.map.id) return;
      mapHistory.commit({ map: editedMap(walked.sheet) });
    });
  }

  /** @param {import("../shared/tasks.js").Work} work */
  #load(work) {
    askLayout(this.root);
    this.status.clear();
    this.task.run(work);
  }

  #first() {
    this.#load(async (signal) => {
      const opening = await ask("imagine/opening", {}, signal);
      const map = {
        id: newId(),
        loadId: newId(),
        name: exampleTitle(DAR.examples[0]),
        fromFile: false,
        sheet: await unpack(opening.sheet),
      };
      let run = newRun({ ...store.state, map, target: opening.target, settings: DAR.imagine.opening });
      for (const message of opening.run) run = await extended(run, message);
      if (!store.state.map.id) store.set({ map, target: opening.target, run: { ...run, status: "done" } });
    });
  }

  /** @param {string} name */
  #example(name) {
    this.#load(async (signal) => {
      const { sheet, target } = await unpack(await ask("imagine/example", { name }, signal));
      signal.throwIfAborted();
      loadMap(sheet, exampleTitle(name), { target });
      startRun();
    });
  }

  #generate() {
    this.#load(async (signal) => {
      const { sheet } = await unpack(await ask("imagine/generate", {}, signal));
      signal.throwIfAborted();
      loadMap(sheet, "Random home");
      startRun();
    });
  }

  #blank() {
    this.#load(async () => loadMap(blankSheet(), "Painting"));
  }

  /** @param {Partial<Opening>} choices */
  #open(choices) {
    this.#opening = { ...this.#opening, ...choices };
    this.bar.hidden ||= Boolean(choices.files);
    const { files, ...options } = this.#opening;
    this.#load(async (signal) => {
      const opened = await unpack(
        await ask(
          "imagine/open",
          { ...options, sheet: store.state.map.sheet, matrix: store.state.matrix.fields },
          signal,
          files,
        ),
      );
      signal.throwIfAborted();
      const { sheet, file, text } = opened;
      const { settings, target, imagineView } = store.state;
      const along = { settings: opened.settings ?? settings, target: opened.target ?? target };
      if (!file) {
        const current = store.state.map;
        const moved = `${sheet.position}` !== `${current.sheet.position}`;
        mapHistory.commit({
          ...along,
          map: moved ? editedMap({ ...current.sheet, position: sheet.position }) : current,
        });
        return this.status.say(`Loaded the settings in ${files[0].name}. ${text}`);
      }
      const layers = { ...imagineView.layers, truth: Boolean(sheet.truth) };
      loadMap(sheet, file.name, { ...along, imagineView: { ...imagineView, layers } }, true);
      if (!file.sure || sheet.truth || opened.settings) this.#describe(file, text);
      if (file.sure) startRun();
      else this.status.say("Check that this is what you expected, then press Imagine.");
    });
  }

  /** @param {OpenedFile} file @param {string} text */
  #describe({ floors, scalable }, text) {
    const { bar, floor, size } = this;
    const { loadId, sheet } = store.state.map;
    setOptions(floor, named(floors));
    floor.value = this.#opening.floor ?? floors[0];
    size.valueAsNumber = Number((sheet.cellM * 100).toFixed(3));
    find(bar, "label", ":has(select)").hidden = floors.length < 2;
    find(bar, "label", ":has(input)").hidden = !scalable;
    find(bar, "p").textContent = text;
    [bar.dataset.load, bar.hidden] = [loadId, false];
  }
}
