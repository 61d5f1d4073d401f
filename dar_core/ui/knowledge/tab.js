// The Knowledge tab: the matrix, and what it predicts at each frontier of the map.

/** @import { Sheet } from "../shared/messages.d.ts" */
/** @import { State } from "../shared/shapes.d.ts" */
/** @import { Line } from "../shared/status.js" */
/** @import { Explanation } from "./types.d.ts" */
import { ask } from "../shared/calls.js";
import { DAR } from "../shared/constants.js";
import { bindChoice, bindField, bindHistory, fileChooser, find, saveMenu } from "../shared/dom.js";
import { store } from "../shared/state.js";
import { Status } from "../shared/status.js";
import { save, Task } from "../shared/tasks.js";
import { ExtractionForm } from "./extraction.js";
import { Frontiers } from "./frontiers.js";
import { mountHeatmap } from "./heatmap.js";
import { adopt, isHeldAtZero, matrixHistory, shelfOf } from "./matrix.js";
import { mountSurvey } from "./survey.js";

/** @type {(state: State) => Line} */
function describe({ matrix, knowledgeView: view }) {
  if (view.page === "matrix" && isHeldAtZero(view))
    return ["The diagonal is held at zero, so that a chair does not simply predict another chair."];
  const unlike = [view.walking && "straight-line distance", !view.zeroed && "the diagonal at zero"]
    .filter(Boolean)
    .join(" and ");
  return [`${matrix.fields.source} The other tabs use this matrix${unlike ? `, but always with ${unlike}` : ""}.`];
}

/** Ask again whenever the tab is on show and the answer may have changed. @param {HTMLElement} root @param {Status} status @param {(sheet: Sheet, explanation: Explanation) => void} show */
function keepExplained(root, status, show) {
  const task = new Task((refusal) => {
    root.dataset.state = "idle";
    status.refuse(refusal);
  });
  /** @type {unknown[]} */
  let asked = [];
  store.watch(["tab", "map", "settings", "matrix", "knowledgeView"], (state) => {
    const { borrowed, relation, walking, zeroed, against } = state.knowledgeView;
    const sheet = borrowed ?? state.map.sheet;
    const request = {
      sheet,
      settings: state.settings,
      matrix: state.matrix.fields,
      against: shelfOf(state)[against] ?? null,
      relation,
      walking,
      zeroed,
    };
    if (state.tab !== "knowledge" || Object.values(request).every((value, index) => value === asked[index])) return;
    asked = Object.values(request);
    root.dataset.state = "working";
    task.run(async (signal) => {
      show(sheet, await ask("knowledge/explain", request, signal));
      root.dataset.state = "done";
    });
  });
}

/** @param {HTMLElement} root */
export function mount(root) {
  const status = new Status(find(root, "p", ".dar-status"), describe, {
    shows: [],
    causes: ["matrix", "knowledgeView", "map", "llm"],
  });
  const [frontiers, showHeatmap, opening] = [new Frontiers(root), mountHeatmap(root, status), new Task(status.refuse)];
  new ExtractionForm(find(root, "form"), status);
  mountSurvey(root, status);
  bindHistory(root, matrixHistory);
  bindChoice(root, "knowledgeView", "page");
  for (const name of /** @type {const} */ (["walking", "zeroed", "truth"]))
    bindField(find(root, "input", `[data-option=${name}]`), "knowledgeView", name);
  find(root, "button", "[data-page=ask]").hidden = DAR.public;
  store.watch(["knowledgeView"], ({ knowledgeView }) => {
    for (const page of root.querySelectorAll("[data-sheet]"))
      page.toggleAttribute("hidden", page.getAttribute("data-sheet") !== knowledgeView.page);
  });
  fileChooser(root, (files) =>
    opening.run(async (signal) => {
      const { name, fields } = await ask("knowledge/open", {}, signal, files);
      adopt(name, fields);
    }),
  );
  saveMenu(root, (ending) =>
    save(status, (signal) => ask("knowledge/save", { matrix: store.state.matrix.fields, ending }, signal)),
  );
  keepExplained(root, status, (sheet, explanation) => {
    frontiers.show(sheet, explanation);
    showHeatmap(explanation.figure);
  });
}
