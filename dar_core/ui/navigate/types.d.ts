// The Navigate tab's messages, constants and part of the state. calls.py is the other end.

import type {
  Cell,
  FileMessage,
  MatrixFields,
  Message,
  Nothing,
  Packed,
  PackedGrid,
  Pose,
  Result,
  Settings,
  Sheet,
  WholeHome,
} from "../shared/messages.d.ts";
import type { Layers, Steps } from "../shared/shapes.d.ts";

export type Action = "forward" | "left" | "right" | "stop";
export type Progress = "nearer" | "aside" | "away";
export type PolicyCall = Pick<Result, "explanation" | "frontiers"> & Partial<Result> & { settings?: Settings };
/** The keys of a step and of a lane are those of a stored recording. */
export type EpisodeStep = {
  step: number;
  pose: Pose;
  colour: string;
  depth: string;
  labels: PackedGrid;
  map: PackedGrid;
  goal: Cell | null;
  path: Cell[];
  seesTarget: boolean;
  walked: number;
  collisions: number;
  thought: Packed<PolicyCall> | null;
  /** Recordings from earlier releases lack the rest. */
  state?: string;
  byHand?: boolean;
  inView?: boolean;
  progress?: Progress | null;
  waste?: Record<string, number>;
};
export type Outcome = {
  success: boolean;
  spl: number;
  dts: number | null;
  shortest_m: number;
  walked_m: number;
  steps: number;
  cause: string | null;
  rule: string;
  notes?: string[];
  shortest_way?: Cell[];
};
export type Lane = { policy: string; shots: EpisodeStep[]; outcome: Outcome | null };
export type Recording = { target: string; simulator: string; home: Packed<WholeHome> | null; lanes: Lane[] };
export type Faults = Record<string, number>;
export type EpisodeInputs = {
  whole: WholeHome;
  target: string;
  start: Cell | null;
  headingDeg: number;
  policies: string[];
  simulator: string;
  number: number;
  seed: number;
  faults: Faults;
  matrix: MatrixFields;
};
export type BenchmarkRow = Pick<Outcome, "success" | "spl" | "steps" | "cause"> & {
  home: string;
  number: number;
  target: string;
  policy: string;
  seed: number;
  heading_deg: number;
  waste_m?: Record<string, number>;
};
export type Conditions = { simulator: string; faults: Faults };
export type Benchmark = { rows: BenchmarkRow[]; homes: Record<string, Packed<WholeHome>>; conditions: Conditions };

export type HomeMessage = Message<
  "home",
  { whole: Packed<WholeHome>; targets: string[]; target: string; start: Cell | null; name?: string; text?: string }
>;
export type ReplayMessage = Message<"replay", { name: string; recording: Recording }>;

/** For each call, its request and the messages that may answer it. */
export type Calls = {
  "navigate/example": [{ name: string }, HomeMessage];
  "navigate/generate": [Nothing, HomeMessage];
  "navigate/painting": [{ sheet: Sheet; target: string }, HomeMessage];
  "navigate/open": [
    { layout: string | null },
    HomeMessage | ReplayMessage | Message<"results", { name: string; results: Benchmark }>,
  ];
  "navigate/habitat_replay": [Nothing, ReplayMessage];
  "navigate/row": [{ row: BenchmarkRow; home: Packed<WholeHome> | null; conditions: Conditions }, HomeMessage];
  "navigate/habitat": [Nothing, Message<"habitat", { text: string }>];
  "navigate/begin": [
    { name: string; inputs: EpisodeInputs; length: number; driven: Record<number, Action>; poses: Pose[] },
    Message<"begun", { recording: Recording }>,
  ];
  "navigate/advance": [
    { name: string; length: number; steps: number; action: Action | null },
    Message<"lost"> | Message<"steps", { lanes: Lane[]; notes: string[] }>,
  ];
  "navigate/end": [{ name: string }, Message<"ended">];
  "navigate/save": [{ recording: Recording; video: boolean }, FileMessage];
};

/** From `constants` in calls.py. */
export type Constants = {
  policies: Record<string, string>;
  simulators: Record<string, string>;
  episodes: number;
  faults: { name: string; title: string; typical: number }[];
  mapCellM: number;
  fieldOfView: number;
  progress: Record<Progress, string>;
};

export type Home = Pick<EpisodeInputs, "whole" | "target" | "start" | "headingDeg"> & {
  name: string;
  targets: string[];
  text: string;
};
export type EpisodeOptions = Pick<EpisodeInputs, "simulator" | "number" | "seed" | "faults"> & {
  policy: string;
  rival: string;
};
/** One with no `inputs` is the replay of a file. `driven` has the action that led to each step taken by hand. */
export type Episode = {
  id: string;
  name: string;
  status: "live" | "stopped" | "ended";
  inputs: EpisodeInputs | null;
  recording: Recording | null;
  driven: Record<number, Action>;
  notes: string[];
};

/** `first.js` has the first values. */
export type TabState = {
  home: Home | null;
  episodeOptions: EpisodeOptions;
  episode: Episode | null;
  playback: { at: number; playing: boolean; driving: boolean };
  navigateView: { layers: Layers; camera: string; speed: number; table: boolean };
  benchmark: Benchmark | null;
  homeHistory: Steps;
};
