// The Knowledge tab's part of the state, as a new visitor finds it.

/** @import { TabState } from "./types.d.ts" */

/** @type {TabState} */
export const FIRST = {
  shelf: {},
  knowledgeView: {
    page: "matrix",
    relation: "fused",
    against: "",
    word: "",
    truth: false,
    row: 0,
    column: 1,
    place: null,
    borrowed: null,
  },
  llm: {},
  matrixHistory: { past: [], future: [] },
};
