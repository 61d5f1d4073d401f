// The Errors page: the matrix scored on generated homes, with an example behind each error.

/** @import { Status } from "../shared/status.js" */
/** @import { Survey } from "./types.d.ts" */
import { ask } from "../shared/calls.js";
import { OBJECTS } from "../shared/constants.js";
import { find, make } from "../shared/dom.js";
import { unpack } from "../shared/packing.js";
import { Plot } from "../shared/plot.js";
import { store } from "../shared/state.js";
import { Task } from "../shared/tasks.js";
import { shelfOf } from "./matrix.js";

/** @param {HTMLElement} root @param {Survey} survey @param {(index: number, entry: {row: number, column: number}) => void} borrow */
function showFindings(root, survey, borrow) {
  const shares = Object.entries(survey.accuracy).map(([name, share]) =>
    make("p", {}, make("span", {}, name), make("b", {}, `${(100 * share).toFixed(1)}%`)),
  );
  const entries = survey.blamed.map(({ row, column, errors, example }) =>
    make(
      "button",
      { onclick: () => borrow(example, { row, column }) },
      `${OBJECTS[column]} → ${OBJECTS[row]} `,
      make("small", {}, `${errors}`),
    ),
  );
  find(root, "div", "[data-accuracy]").replaceChildren(make("h3", {}, "Right"), ...shares);
  find(root, "div", "[data-blamed]").replaceChildren(make("h3", {}, "Entries behind most errors"), ...entries);
}

/** @param {HTMLElement} root @param {Status} status */
export function mountSurvey(root, status) {
  const [surveying, borrowing, note] = [
    new Task(status.refuse),
    new Task(status.refuse),
    find(root, "p", "[data-survey]"),
  ];
  /** @type {Survey["examples"]} */
  let examples = {};
  let surveyed = "";
  const plot = new Plot(
    find(root, "div", ".dar-confusion"),
    ({ pointIndex }) => pointIndex in examples && borrow(examples[pointIndex]),
  );

  /** Show one of the survey's maps in place of the user's. @param {number} index */
  function borrow(index, entry = {}) {
    borrowing.run(async (signal) => {
      const { sheet, place } = await unpack(
        await ask("knowledge/example", { index, walking: store.state.knowledgeView.walking }, signal),
      );
      signal.throwIfAborted();
      store.amend("knowledgeView", { ...entry, borrowed: sheet, place, truth: true });
    });
  }

  /** @param {Survey} survey */
  function show(survey) {
    examples = survey.examples;
    plot.show(survey.figure);
    note.textContent = `${survey.text} Click a cell or an entry for an example.`;
    showFindings(root, survey, borrow);
  }

  store.watch(["tab", "knowledgeView", "matrix", "shelf"], (state) => {
    const { page, walking, zeroed } = state.knowledgeView;
    const wanted =
      state.tab === "knowledge" && page === "errors"
        ? `${[state.matrix.id, walking, zeroed, Object.keys(state.shelf)]}`
        : "";
    if (wanted === surveyed) return;
    surveyed = wanted;
    if (!wanted) return surveying.stop();
    note.textContent = "Walking through generated homes…";
    surveying.run(async (signal) =>
      show(
        await ask("knowledge/survey", { matrix: state.matrix.fields, shelf: shelfOf(state), walking, zeroed }, signal),
      ),
    );
  });
}
