// The Imagine tab: joins the editor and the viewer to each other and to the server.

import {exampleOption, saveMenu, speaker} from "./chrome.js";
import {Editor, blankSheet} from "./editor.js";
import {union, widened} from "./grid.js";
import {keep, kept} from "./kept.js";
import {OpenedBar} from "./opened.js";
import {Camera} from "./pane.js";
import {Viewer} from "./viewer.js";
import {download, inbox, pack, unpack} from "./wire.js";

const [receive, open, ready] = inbox();
export {ready, receive};

let editor = null;
export const currentSheet = () => editor.sheet;

export function mount(element, trigger) {
  const find = selector => element.querySelector(selector), root = find(".dar-imagine"), camera = new Camera();
  const examples = find("[data-examples]");
  let ranOn = null; // the sheet that the run on show began from

  const say = speaker(element);
  const send = async (event, details = {}) => trigger(event, {...details, sheet: await pack(editor.sheet)});
  const told = ({explanation, goalM}) =>
    explanation + (goalM && editor.sheet.fromFile ? ` In the map's frame, the goal is at x = ${goalM[0].toFixed(2)} m, y = ${goalM[1].toFixed(2)} m.` : "");
  const syncTruth = () => {
    viewer.setTruth(editor.sheet.truth);
    editor.showTruth = viewer.layers.includes("truth");
    editor.pane.redraw();
    find("[data-do=reveal]").hidden = !editor.sheet.truth;
  };
  const syncSaving = () => {
    for (const button of element.querySelectorAll("[data-needs-result]")) button.disabled = !viewer.result;
  };

  const viewer = new Viewer(find(".dar-viewer"), camera, {layers: syncTruth});
  editor = new Editor(find(".dar-editor"), camera, {
    walk: to => send("walk", {to}),
    refused: text => say(text, "problem"),
    async changed() {
      syncTruth();
      if (viewer.result && editor.sheet === ranOn) say(told(viewer.result));
      else say("The map has changed. Press Imagine to complete it.", "quiet");
      keep("sheet", await pack(editor.sheet));
    },
  });

  const opened = new OpenedBar(find(".dar-opened"), {
    load(sheet) {
      if (sheet.truth && !opened.sure) find("[data-layer=truth]").checked = true;
      load(sheet);
      end("idle", "Check that this is what you expected, then press Imagine.", "quiet");
    },
    rescale(cellM) {
      const [x, y, ...rest] = editor.sheet.frame, scale = cellM / editor.sheet.cellM;
      editor.commit({...editor.sheet, cellM, frame: [x * scale, y * scale, ...rest]});
      fit();
    },
    run: () => run(true),
  });

  function fit(keep = false) {
    const {seen, truth, cellM} = editor.sheet, known = seen.extent;
    const box = union(known && widened(known, viewer.result || truth ? 0 : 3 / cellM), editor.showTruth && truth?.extent, viewer.extent);
    const next = widened(box ?? seen, 0.6 / cellM);
    camera.fit(keep ? union(next, camera.box) : next);
  }

  function run(asked) {
    opened.hide();
    ranOn = editor.sheet;
    root.dataset.state = "running";
    say("Imagining…", "quiet");
    send("run", {asked});
  }

  function load(sheet, example = "") {
    opened.hide();
    examples.value = example;
    viewer.clear();
    syncSaving();
    editor.commit(sheet);
    editor.choose(sheet.truth ? "walk" : sheet.seen.extent ? "brush" : "room");
    fit();
  }

  function end(state, text, tone) {
    root.dataset.state = state;
    syncSaving();
    say(text, tone);
  }

  document.addEventListener("dar-run", () => run(true));
  examples.onchange = () => examples.value && trigger("example", {name: examples.value});
  const actions = {
    generate: () => trigger("generate"),
    open: () => document.querySelector("#dar-upload").click(),
    blank() {
      load(blankSheet());
      say("Paint what the robot has seen, or press Imagine to dream up a home from nothing.", "quiet");
    },
    reveal: () => editor.commit({...editor.sheet, seen: editor.sheet.truth}),
    fit: () => fit(),
    closer: () => camera.steer(1.4),
    farther: () => camera.steer(1 / 1.4),
  };
  for (const [name, action] of Object.entries(actions)) find(`[data-do=${name}]`).onclick = action;
  saveMenu(element, name => send("save", {name, run: viewer.run?.run ?? null, sample: viewer.sample, layers: viewer.layers}));

  const handlers = {
    async opening({sheet, examples: names, run: first}) {
      examples.append(...names.map(exampleOption));
      examples.value = names[0];
      editor.show(ranOn = sheet);
      syncTruth();
      const [painting, values, matrix] = ["sheet", "settings", "matrix"].map(kept);
      if (painting) load(await unpack(painting));
      if (values || matrix) trigger("restore", {values, matrix});
      else if (painting) run(false);
      else handlers.done(first);
    },
    restored: () => run(false),
    opened(message) {
      opened.sure = message.sure;
      opened.show(message);
      if (message.sure) run(false);
    },
    loaded({sheet, example}) { load(sheet, example); run(false); },
    walked({sheet}) { editor.commit({...sheet, fromFile: editor.sheet.fromFile}); run(false); },
    settings({name}) { say(`Loaded the settings in ${name}. Press Imagine to run them.`, "quiet"); },
    frames(message) { viewer.take(message); syncSaving(); },
    done(message) {
      const first = !viewer.fitted || viewer.fitted !== editor.sheet.truth;
      viewer.take(message);
      viewer.fitted = editor.sheet.truth;
      if (!camera.steered) fit(!first);
      if (editor.sheet === ranOn) end("done", told(message.result));
      else end("done", "The map has changed. Press Imagine to complete it.", "quiet");
    },
    stopped(message) {
      viewer.take(message);
      end("stopped", "Stopped. You can still scrub through the steps so far.", "quiet");
    },
    waiting: () => end("idle", "These settings take a while, so press Imagine when you are ready.", "quiet"),
    notice: ({text}) => end("idle", text, "problem"),
    file: ({name, data}) => download(name, data),
  };
  open(handlers);
}
