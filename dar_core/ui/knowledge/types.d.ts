// The Knowledge tab's messages, constants and part of the state. calls.py is the other end.

import type {
  Cell,
  Figure,
  FileMessage,
  Frontier,
  MatrixFields,
  Message,
  Nothing,
  Packed,
  Relation,
  RunRequest,
  Sheet,
  WordFields,
} from "../shared/messages.d.ts";
import type { Steps } from "../shared/shapes.d.ts";

export type Workings = Frontier & {
  neighbours: { name: string; cell: Cell; metres: number; proximity: number }[];
  scores: number[];
  parts: number[][];
  hidden: string[] | null;
};
export type Explanation = { figure: Figure; frontiers: Workings[]; zone: number };
export type Survey = {
  figure: Figure;
  examples: Record<string, number>;
  blamed: { row: number; column: number; errors: number; example: number }[];
  accuracy: Record<string, number>;
  text: string;
};

export type MatrixMessage = Message<"matrix", { name: string; fields: MatrixFields }>;

/** For each call, its request and the messages that may answer it. */
export type Calls = {
  "knowledge/explain": [
    Omit<RunRequest, "target"> & { against: MatrixFields | null; relation: string; walking: boolean; zeroed: boolean },
    Message<"explanation", Explanation>,
  ];
  "knowledge/survey": [
    { matrix: MatrixFields; shelf: Record<string, MatrixFields>; walking: boolean; zeroed: boolean },
    Message<"survey", Survey>,
  ];
  "knowledge/example": [{ index: number; walking: boolean }, Message<"example", { sheet: Packed<Sheet>; place: Cell }>];
  "knowledge/word": [
    { matrix: MatrixFields; text: string; llm: object | null },
    Message<"word", { name: string; row: WordFields | null; closest: string[]; learned: boolean }>,
  ];
  "knowledge/open": [Nothing, MatrixMessage];
  "knowledge/save": [{ matrix: MatrixFields; ending: string }, FileMessage];
  "knowledge/extract": [
    { form: Record<string, string | number | boolean>; ask: boolean },
    Message<"progress", { total: number; left: number }> | MatrixMessage | FileMessage,
  ];
};

/** From `constants` in calls.py. */
export type Constants = { shelf: Record<string, MatrixFields>; relations: Relation[]; names: string[] };

/** `first.js` has the first values. */
export type TabState = {
  /** Matrices that were opened or extracted. */
  shelf: Record<string, MatrixFields>;
  knowledgeView: {
    page: string;
    relation: Relation | "fused";
    against: string;
    word: string;
    walking: boolean;
    zeroed: boolean;
    truth: boolean;
    row: number;
    column: number;
    place: Cell | null;
    borrowed: Sheet | null;
  };
  /** The form, without its key. */
  llm: Record<string, string | number | boolean>;
  matrixHistory: Steps;
};
