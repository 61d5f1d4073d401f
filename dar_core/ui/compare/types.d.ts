// The Compare tab's messages, constants and part of the state. calls.py is the other end.

import type {
  Changes,
  Figure,
  FileMessage,
  Grid,
  Keyframe,
  MatrixFields,
  Message,
  Packed,
  PackedGrid,
  Result,
  RunRequest,
  Timeline,
} from "../shared/messages.d.ts";
import type { Job } from "../shared/shapes.d.ts";

export type Panel = {
  seen: Grid;
  cellM: number;
  local: boolean;
  timeline: Timeline | null;
  frames: Keyframe[];
  noise: Record<string, Grid>;
  result: Result;
  /** From the first panel. */
  changes: Changes | null;
};
export type Plan = {
  titles: string[];
  caption: string;
  seed: number;
  channels: string[];
  channel: string;
  goals: boolean;
};
export type SweepPoint = { value: number; seed: number; measures: Record<string, number | null> };
export type SweepSample = { value: number; seed: number; sample: PackedGrid };

type PanelMessage =
  | Message<"plan", Plan>
  | Message<"panel", { panel: Packed<Panel> }>
  | Message<"shares", { figures: Record<string, Figure> }>;

/** For each call, its request and the messages that may answer it. */
export type Calls = {
  "compare/contrast": [RunRequest & { name: string; later: number; mapName: string }, PanelMessage];
  "compare/demonstrate": [{ name: string; later: number; matrix: MatrixFields }, PanelMessage];
  "compare/sweep": [
    RunRequest & { name: string; method: string; seeds: number; points: SweepPoint[]; mapName: string },
    Message<"seed", { points: SweepPoint[]; samples: SweepSample[]; figure: Figure }>,
  ];
  "compare/save": [{ name: string; points: SweepPoint[]; mapName: string; target: string }, FileMessage];
};

/** From `constants` in calls.py. */
export type Constants = Record<"contrasts" | "demonstrations" | "sweeps" | "methods", Record<string, string>> & {
  mostSeeds: number;
};

export interface Comparison extends Job<Comparison> {
  name: string;
  /** How many seeds on from its first. */
  later: number;
  plan: Plan | null;
  panels: Panel[];
  figures: Record<string, Figure> | null;
}
export interface Sweep extends Job<Sweep> {
  name: string;
  method: string;
  seeds: number;
  points: SweepPoint[];
  samples: SweepSample[];
  figure: Figure | null;
}

/** `first.js` has the first values. */
export type TabState = {
  comparison: Comparison | null;
  sweep: Sweep | null;
  compareView: { show: string; channel: string; changes: boolean; swept: string; method: string; seeds: number };
};
