// The matrix scored on generated homes: its errors, what the last edit fixed and broke, and the edits that would help.

/** @import { Change, Survey } from "./types.d.ts" */
/** @import { State } from "../shared/shapes.d.ts" */
/** @import { Status } from "../shared/status.js" */
import { ask, stream } from "../shared/calls.js";
import { OBJECTS } from "../shared/constants.js";
import { find, findAll, make } from "../shared/dom.js";
import { unpack } from "../shared/packing.js";
import { Plot } from "../shared/plot.js";
import { newId, store } from "../shared/state.js";
import { Task } from "../shared/tasks.js";
import { editMatrix } from "../shared/words.js";
import { ruleOf, shelfOf, withScore } from "./matrix.js";
import { percent, row } from "./workings.js";

/** The matrix as it was before the last change. @param {State} state */
const earlier = ({ matrixHistory }) => /** @type {Partial<State> | undefined} */ (matrixHistory.past.at(-1))?.matrix;

/** @param {Survey["edits"][number]} edit */
function suggestion({ row, column, now, score, change }) {
  const onclick = () => {
    editMatrix(newId(), withScore(store.state.matrix.fields, { relation: "fused", row, column }, score));
    store.amend("knowledgeView", { row, column });
  };
  return make(
    "button",
    { onclick, title: `Set it from ${now.toFixed(2)} to ${score}` },
    make("span", {}, `${OBJECTS[column]} → ${OBJECTS[row]}: ${score}`),
    make("small", {}, `+${change.fixed.length} −${change.broken.length}`),
  );
}

/** Each click shows the next of the frontiers. @param {Change} change @param {(index: number) => void} borrow */
function changeNote({ fixed, broken }, borrow) {
  /** @param {string} verb @param {number[]} places @param {string} tone */
  function tour(verb, places, tone) {
    let next = 0;
    const onclick = () => borrow(places[next++ % places.length]);
    const title = "Show one of these frontiers; click again for the next";
    const each = make("button", { onclick, title, disabled: !places.length }, `${verb} ${places.length}`);
    each.dataset.tone = tone;
    return each;
  }
  return ["The last change ", tour("fixed", fixed, "good"), " and ", tour("broke", broken, "problem"), ". "];
}

/** The line on whichever page is on show. @param {HTMLElement} root @param {(Node | string)[]} parts @param {string} state */
function note(root, parts, state) {
  for (const each of findAll(root, "p", "[data-survey]")) {
    each.dataset.survey = state;
    if (!each.closest("[hidden]")) each.replaceChildren(...parts);
  }
}

/** @param {HTMLElement} root @param {Status} status */
export function mountSurvey(root, status) {
  const borrowing = new Task(status.refuse);
  const surveying = new Task((refusal) => {
    note(root, [], "idle");
    status.refuse(refusal);
  });
  /** @type {Survey["examples"]} */
  let examples = {};
  let surveyed = "";
  const plot = new Plot(
    find(root, "div", ".dar-confusion"),
    ({ pointIndex }) => pointIndex in examples && borrow(examples[pointIndex]),
  );

  /** Show one of the survey's maps in place of the user's. @param {number} index */
  function borrow(index) {
    borrowing.run(async (signal) => {
      const request = { index, settings: store.state.settings };
      const { sheet, place } = await unpack(await ask("knowledge/example", request, signal));
      signal.throwIfAborted();
      store.amend("knowledgeView", { borrowed: sheet, place, truth: true });
    });
  }

  /** @param {Survey} survey */
  function show(survey) {
    examples = survey.examples;
    plot.show(survey.figure);
    note(root, [...(survey.change ? changeNote(survey.change, borrow) : []), survey.text], "done");
    find(root, "table", "[data-accuracy]").replaceChildren(
      row("th", "Right at frontiers", "With an object", "All"),
      ...survey.accuracy.map(({ name, hiding, all }) => row("td", name, percent(hiding), percent(all))),
    );
    const edits = survey.edits.length ? survey.edits.map(suggestion) : ["No single edit would put more right."];
    find(root, "div", "[data-edits]").replaceChildren(...edits);
  }

  store.watch(["tab", "knowledgeView", "matrix", "shelf", "settings"], (state) => {
    const [{ page }, before] = [state.knowledgeView, earlier(state)];
    const shown = state.tab === "knowledge" && (page === "errors" || (page === "matrix" && before));
    const wanted = shown ? JSON.stringify([page, state.matrix.id, ruleOf(state), Object.keys(state.shelf)]) : "";
    if (wanted === surveyed) return;
    surveyed = wanted;
    if (!wanted) {
      note(root, [], "idle");
      return surveying.stop();
    }
    for (const each of findAll(root, "p", "[data-survey]")) each.dataset.survey = "working";
    const request = { settings: state.settings, matrix: state.matrix.fields, shelf: shelfOf(state) };
    surveying.run(async (signal) => {
      for await (const message of stream("knowledge/survey", { ...request, before: before?.fields ?? null }, signal)) {
        if (message.kind === "survey") show(message);
        else note(root, [`Walking through generated homes, with ${message.left} to go…`], "working");
      }
    });
  });
}
