// What travels between the page and the server. Each tab's `types.d.ts` adds its own.

import type * as compare from "../compare/types.d.ts";
import type * as drawing from "../drawing/types.d.ts";
import type * as imagine from "../imagine/types.d.ts";
import type * as knowledge from "../knowledge/types.d.ts";
import type * as navigate from "../navigate/types.d.ts";

/** Row and column on the endless sheet. Either may be negative. */
export type Cell = [number, number];
export type Pose = [row: number, col: number, heading: number];
/** `bottom` and `right` are just past the last cell. */
export type Box = { top: number; left: number; bottom: number; right: number };
export type Place = { top: number; left: number; height: number; width: number };
export type Grid = Place & { data: Uint8Array<ArrayBuffer> };
export type PackedGrid = Place & { packed: string };
/** The same shape as it travels, with its grids deflated. */
export type Packed<T> = T extends Grid ? PackedGrid : T extends object ? { [K in keyof T]: Packed<T[K]> } : T;
export type Unpacked<T> = T extends PackedGrid ? Grid : T extends object ? { [K in keyof T]: Unpacked<T[K]> } : T;

export type Settings = Record<string, number | string | boolean>;
export type Figure = { data: Record<string, any>[]; layout: Record<string, any> };
export type Sheet = {
  cellM: number;
  frame: number[] | null;
  position: Cell | null;
  seen: Grid;
  truth: Grid | null;
  opaque: Grid | null;
  rooms?: Grid | null;
  /** Those of the truth that have no class. Each box counts from the truth's first cell. */
  things?: { name: string; box: number[] }[];
};
export type WholeHome = { cellM: number; classes: string[]; truth: Grid; opaque: Grid };
export type Scores = Record<string, Record<string, number>>;
export type Relation = "semantic" | "spatial";
export type WordFields = Record<"is" | "near", Record<string, number>> & {
  within_m: number;
  also: string[];
  source: string;
};
export type MatrixFields = Record<Relation, Scores> & {
  source: string;
  spatial_weight: number;
  classes: string[];
  words?: Record<string, WordFields>;
};

export type Frontier = {
  position: Cell;
  cells: Cell[];
  predicted?: string | null;
  score?: number;
  parts?: Record<string, number>;
};
export type Result = {
  /** The target's label, or for a word that of the class that says most about it. */
  target: number;
  name?: string;
  /** To look at on seen ground, likeliest first. `stop` is a place's turn on the route, from 1. */
  places?: { cell: Cell; share: number; why: string; stop: number }[];
  route?: Cell[];
  samples: Grid[];
  glow: Grid;
  /** The belief that the glow's 255 stands for. */
  peak?: number;
  disagreement?: Grid | null;
  zone: number;
  frontiers: Frontier[];
  position: Cell;
  goal: Cell | null;
  goalM: [number, number] | null;
  path: Cell[];
  explanation: string;
};
/** `from` and `to` are the corners of an object's box, before and after. A minor one has no `name`. */
export type Change = { kind: string; name: string | null; from: Cell[] | null; to: Cell[] | null };
export type Changes = { marks: Change[]; text: string };
/** `toMap` is the affine map from the network's canvas to the sheet. */
export type Timeline = { calls: number; levels: number[]; toMap: number[][]; canvas: unknown[] };
/** Each grid has the samples one below another. */
export type Keyframe = { index: number; t: number; afterJump: boolean; noisy: Grid; x0: Grid };

export type Message<Kind, Fields = unknown> = { kind: Kind } & Fields;
export type FileMessage = Message<"file", { name: string; data: string }>;
export type RunRequest = { sheet: Sheet; target: string; settings: Settings; matrix: MatrixFields };
export type Nothing = Record<string, never>;

/** For each call, its request and the messages that may answer it. */
export type Calls = imagine.Calls & navigate.Calls & compare.Calls & knowledge.Calls & drawing.Calls;

/** From `constants` in page.py. */
export type Constants = {
  tabs: string[];
  classes: { name: string; rgb: number[]; size: number[] | null }[];
  labels: Record<"OUTSIDE" | "FLOOR" | "WALL" | "FIRST_OBJECT" | "UNKNOWN", number>;
  examples: string[];
  public: boolean;
  maxSide: number;
  uploadMb: number;
  pulseS: number;
  drawing: drawing.Constants;
  imagine: imagine.Constants;
  navigate: navigate.Constants;
  compare: compare.Constants;
  knowledge: knowledge.Constants;
};
