// The Knowledge tab: the matrix, and what it predicts at each frontier of the map.

/** @import { Figure, RunRequest } from "../shared/messages.d.ts" */
/** @import { State } from "../shared/shapes.d.ts" */
/** @import { Line } from "../shared/status.js" */
import { ask } from "../shared/calls.js";
import { DAR } from "../shared/constants.js";
import { bindChoice, bindField, bindHistory, fileChooser, find, saveMenu } from "../shared/dom.js";
import { offerFigures, panelOf } from "../shared/figures.js";
import { unpack } from "../shared/packing.js";
import { store } from "../shared/state.js";
import { Status } from "../shared/status.js";
import { save, Task } from "../shared/tasks.js";
import { lookUp, matrixHistory } from "../shared/words.js";
import { ExtractionForm } from "./extraction.js";
import { mountFitting } from "./fitting.js";
import { Frontiers } from "./frontiers.js";
import { mountHeatmap } from "./heatmap.js";
import { adopt, isHeldAtZero, shelfOf } from "./matrix.js";
import { mountRule } from "./rule.js";
import { mountSurvey } from "./survey.js";
import { WordsPage, wordOnShow } from "./words.js";

/** @type {(state: State) => Line} */
function describe({ matrix, knowledgeView: view }) {
  if (view.page === "matrix" && isHeldAtZero(view))
    return ["The diagonal is held at zero, so that a chair does not simply predict another chair."];
  if (view.page === "words") return ["Words that you score are kept with the matrix, and Save writes them with it."];
  return [`${matrix.fields.source} Imagine and Compare use this matrix and this rule.`];
}

/** Ask again whenever the tab is on show and the answer may have changed. @param {HTMLElement} root @param {Status} status @param {Frontiers} frontiers @param {(figure: Figure) => void} showHeatmap */
function keepExplained(root, status, frontiers, showHeatmap) {
  const task = new Task((refusal) => {
    root.dataset.state = "idle";
    status.refuse(refusal);
  });
  /** @type {unknown[]} */
  let asked = [];

  /** @param {RunRequest} request @param {AbortSignal} signal */
  async function showPlaces(request, signal) {
    const known = (await lookUp(request.target, signal)).row;
    const places = known && (await unpack(await ask("knowledge/places", request, signal))).result;
    signal.throwIfAborted();
    frontiers.show(request.sheet, { frontiers: [], zone: 0 }, places);
  }

  store.watch(["tab", "map", "target", "settings", "matrix", "knowledgeView"], (state) => {
    const { borrowed, relation, against, page } = state.knowledgeView;
    const run = { sheet: borrowed ?? state.map.sheet, settings: state.settings, matrix: state.matrix.fields };
    const shown = { against: shelfOf(state)[against] ?? null, relation };
    const word = page === "words" ? wordOnShow(state) : "";
    const wanted = [word, ...Object.values({ ...run, ...shown })];
    if (state.tab !== "knowledge" || wanted.every((value, index) => value === asked[index])) return;
    asked = wanted;
    root.dataset.state = "working";
    task.run(async (signal) => {
      if (word) await showPlaces({ ...run, target: word }, signal);
      else {
        const explanation = await ask("knowledge/explain", { ...run, ...shown }, signal);
        frontiers.show(run.sheet, explanation);
        showHeatmap(explanation.figure);
      }
      root.dataset.state = "done";
    });
  });
}

/** @param {HTMLElement} root */
export function mount(root) {
  const status = new Status(find(root, "p", ".dar-status"), describe, {
    shows: [],
    causes: ["matrix", "knowledgeView", "map", "llm", "settings"],
  });
  const [frontiers, showHeatmap, opening] = [new Frontiers(root), mountHeatmap(root, status), new Task(status.refuse)];
  new ExtractionForm(find(root, "form"), status);
  bindHistory(root, matrixHistory);
  bindChoice(root, "knowledgeView", "page");
  bindField(find(root, "input", "[data-option=truth]"), "knowledgeView", "truth");
  find(root, "button", "[data-page=ask]").hidden = DAR.public;
  store.watch(["knowledgeView"], ({ knowledgeView }) => {
    for (const page of root.querySelectorAll("[data-sheet]"))
      page.toggleAttribute("hidden", page.getAttribute("data-sheet") !== knowledgeView.page);
  });
  mountSurvey(root, status);
  mountRule(root);
  mountFitting(find(root, "div", "[data-sheet=errors]"), status);
  new WordsPage(find(root, "div", "[data-sheet=words]"), status);
  fileChooser(root, (files) =>
    opening.run(async (signal) => {
      const { name, fields } = await ask("knowledge/open", {}, signal, files);
      adopt(name, fields);
    }),
  );
  saveMenu(root, (ending) =>
    ending === "figure"
      ? offerFigures(status, { Map: () => [panelOf(frontiers.pane, "", frontiers.pane.viewport.cellM)] })
      : save(status, (signal) => ask("knowledge/save", { matrix: store.state.matrix.fields, ending }, signal)),
  );
  keepExplained(root, status, frontiers, showHeatmap);
}
