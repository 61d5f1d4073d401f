// Reading and editing the matrix in use.

/** @import { MatrixFields } from "../shared/messages.d.ts" */
/** @import { State } from "../shared/shapes.d.ts" */
import { DAR } from "../shared/constants.js";
import { newId, shippedMatrix, store } from "../shared/state.js";
import { matrixHistory } from "../shared/words.js";

/** @typedef {Pick<State["knowledgeView"], "relation" | "row" | "column">} Entry */

/** The values of the settings that decide a prediction. @param {State} state */
export const ruleOf = ({ settings }) =>
  [...Object.keys(Object.values(DAR.knowledge.rules)[0]), "zone_m"].map((name) => settings[name]);

/** Every matrix that can be switched to, by name. @param {State} state */
export const shelfOf = ({ shelf }) => ({ ...DAR.knowledge.shelf, ...shelf });

/** An entry on a zeroed diagonal has no effect, so it is not edited. @param {Entry} entry */
export const isHeldAtZero = ({ row, column }) => Boolean(store.state.settings.zero_diagonal) && row === column;

/** @type {(fields: MatrixFields, entry: Entry) => number} */
export function scoreOf(fields, entry) {
  const [predicted, seen] = [fields.classes[entry.row], fields.classes[entry.column]];
  if (entry.relation !== "fused") return fields[entry.relation][predicted][seen];
  const weight = fields.spatial_weight;
  return isHeldAtZero(entry)
    ? 0
    : (1 - weight) * fields.semantic[predicted][seen] + weight * fields.spatial[predicted][seen];
}

/** In the fused view, an edit sets both relations. @type {(fields: MatrixFields, entry: Entry, score: number) => MatrixFields} */
export function withScore(fields, { relation, row, column }, score) {
  const [predicted, seen] = [fields.classes[row], fields.classes[column]];
  const edited = { ...fields, source: `${fields.source.replace(/ Edited\.$/, "")} Edited.` };
  for (const name of relation === "fused" ? DAR.knowledge.relations : [relation]) {
    edited[name] = { ...fields[name], [predicted]: { ...fields[name][predicted], [seen]: score } };
  }
  return edited;
}

/** The words that were scored or learned come along, unless the other matrix has its own rows for them. @param {string} name */
export function switchTo(name) {
  const [chosen, words] = [shelfOf(store.state)[name], store.state.matrix.fields.words ?? {}];
  const fields = { ...chosen, words: { ...words, ...chosen.words } };
  const asShipped = !(name in store.state.shelf) && !Object.keys(words).length;
  matrixHistory.commit({ matrix: asShipped ? shippedMatrix(name) : { id: newId(), name, fields } });
}

/** Shelve a matrix and use it. One of the same name stays, and the new one is numbered. @param {string} wanted @param {MatrixFields} fields */
export function adopt(wanted, fields, page = "matrix") {
  const shelf = shelfOf(store.state);
  let name = wanted;
  for (let copy = 2; name in shelf && JSON.stringify(shelf[name]) !== JSON.stringify(fields); copy++)
    name = `${wanted} (${copy})`;
  store.amend("shelf", { [name]: fields });
  store.amend("knowledgeView", { page });
  switchTo(name);
}
