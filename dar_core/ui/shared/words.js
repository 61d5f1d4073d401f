// Words as targets: looking one up, and keeping a row for it in the matrix.

/** @import { MatrixFields, WordFields } from "./messages.d.ts" */
/** @import { State } from "./shapes.d.ts" */
import { ask } from "./calls.js";
import { DAR } from "./constants.js";
import { History } from "./history.js";
import { newId, store } from "./state.js";

export const matrixHistory = new History(store, "matrixHistory");

/** The key that was typed for the language model. It is never in the store, which is kept. */
export const secret = { key: "" };

let last = { what: "", id: "" };

/** Changes in a row to the same `what`, as in typing a number, are undone as one. @param {string} what @param {MatrixFields} fields */
export function editMatrix(what, fields) {
  const before = store.state.matrix;
  const matrix = { id: newId(), name: `${before.name.replace(/, edited$/, "")}, edited`, fields };
  const continues = last.what === what && last.id === before.id && !store.state.matrixHistory.future.length;
  last = { what, id: matrix.id };
  if (continues) store.set({ matrix });
  else matrixHistory.commit({ matrix });
}

/** Give the matrix in use its own row for a word or, with null, take that away. @param {string} name @param {WordFields | null} row */
export function keepWord(name, row, what = newId()) {
  const { fields } = store.state.matrix;
  const others = Object.entries(fields.words ?? {}).filter(([other]) => other !== name);
  editMatrix(what, { ...fields, words: Object.fromEntries(row ? [...others, [name, row]] : others) });
}

/** Every name that needs no model: the classes first. @param {Pick<State, "matrix">} state */
export const knownNames = ({ matrix }) => [
  ...new Set([...matrix.fields.classes, ...Object.keys(matrix.fields.words ?? {}), ...DAR.knowledge.names]),
];

/** A word's name and row, or no row and the closest known words. A model's answer is kept. @param {string} text @param {AbortSignal} signal */
export async function lookUp(text, signal, withModel = false) {
  const llm = withModel ? { ...store.state.llm, ...secret } : null;
  const answer = await ask("knowledge/word", { matrix: store.state.matrix.fields, text, llm }, signal);
  if (answer.learned) keepWord(answer.name, answer.row);
  return answer;
}

/** The name to search for, or null. The configured model is asked, if there is one. @param {string} text @param {AbortSignal} signal */
export async function resolveWord(text, signal) {
  const { name, row, closest } = await lookUp(text, signal, true);
  return { name: row && name, closest };
}

/** Open a word in the Knowledge tab. @param {string} word */
export function scoreWord(word) {
  store.set({ tab: "knowledge", knowledgeView: { ...store.state.knowledgeView, page: "words", word } });
}
