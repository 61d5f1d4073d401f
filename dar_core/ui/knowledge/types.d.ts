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
  Result,
  RunRequest,
  Settings,
  Sheet,
  WordFields,
} from "../shared/messages.d.ts";
import type { Steps } from "../shared/shapes.d.ts";

export type Workings = Frontier & {
  neighbours: { name: string; cell: Cell; metres: number; proximity: number }[];
  scores: number[];
  parts: number[][];
  confidence: number;
  /** The network's odds for each class, or none beyond its canvas. */
  expected: number[];
  hidden: number[] | null;
};
export type Explanation = { figure: Figure; frontiers: Workings[]; zone: number };
/** Frontiers of the survey, by index. */
export type Change = { fixed: number[]; broken: number[] };
export type Survey = {
  figure: Figure;
  examples: Record<string, number>;
  accuracy: { name: string; hiding: number; all: number }[];
  change: Change | null;
  edits: { row: number; column: number; now: number; score: number; change: Change }[];
  text: string;
};
export type LookedUp = { name: string; row: WordFields | null; closest: string[]; learned: boolean };

type Progress = Message<"progress", { total: number; left: number }>;
type Form = Record<string, string | number | boolean>;
export type MatrixMessage = Message<"matrix", { name: string; fields: MatrixFields }>;

/** For each call, its request and the messages that may answer it. */
export type Calls = {
  "knowledge/explain": [
    Omit<RunRequest, "target"> & { against: MatrixFields | null; relation: string },
    Message<"explanation", Explanation>,
  ];
  "knowledge/survey": [
    { settings: Settings; matrix: MatrixFields; before: MatrixFields | null; shelf: Record<string, MatrixFields> },
    Progress | Message<"survey", Survey>,
  ];
  "knowledge/example": [
    { index: number; settings: Settings },
    Message<"example", { sheet: Packed<Sheet>; place: Cell }>,
  ];
  "knowledge/home": [Nothing, Message<"homes", { homes: unknown[] }>];
  "knowledge/fit": [
    { settings: Settings; matrix: MatrixFields; homes: unknown[] },
    Progress | Message<"fit", { fields: MatrixFields; text: string }>,
  ];
  "knowledge/word": [{ matrix: MatrixFields; text: string; llm: Form | null }, Message<"word", LookedUp>];
  "knowledge/places": [RunRequest, Message<"places", { result: Packed<Result> }>];
  "knowledge/open": [Nothing, MatrixMessage];
  "knowledge/save": [{ matrix: MatrixFields; ending: string }, FileMessage];
  "knowledge/extract": [{ form: Form; ask: boolean }, Progress | MatrixMessage | FileMessage];
};

/** From `constants` in calls.py. */
export type Constants = {
  shelf: Record<string, MatrixFields>;
  relations: Relation[];
  rules: Record<string, Settings>;
  limits: Record<string, number[]>;
  names: string[];
  longestWord: number;
  noClue: number;
};

/** `first.js` has the first values. */
export type TabState = {
  /** Matrices that were opened or extracted. */
  shelf: Record<string, MatrixFields>;
  knowledgeView: {
    page: string;
    relation: Relation | "fused";
    against: string;
    word: string;
    truth: boolean;
    row: number;
    column: number;
    place: Cell | null;
    borrowed: Sheet | null;
  };
  /** The form, without its key. */
  llm: Form;
  matrixHistory: Steps;
};
