// The Imagine tab's messages, constants and part of the state. calls.py is the other end.

import type {
  Cell,
  Changes,
  Figure,
  FileMessage,
  Grid,
  Keyframe,
  MatrixFields,
  Message,
  Nothing,
  Packed,
  Result,
  RunRequest,
  Settings,
  Sheet,
  Timeline,
} from "../shared/messages.d.ts";
import type { Job, Layers } from "../shared/shapes.d.ts";

export type OpenedFile = { name: string; floors: string[]; scalable: boolean; sure: boolean };
export type RunMessage =
  | Message<"timeline", { seen: Packed<Sheet>; timeline: Timeline }>
  | Message<"frames", { frames: Packed<Keyframe>[] }>
  | Message<"result", { seen: Packed<Sheet>; frames: Packed<Keyframe>[]; result: Packed<Result> }>;
type SheetMessage = Message<"sheet", { sheet: Packed<Sheet> }>;
export type NumberField = { name: string; title: string; min: number; max: number; whole: boolean };
export type Choice = { name: string; title: string; options: (string | number | boolean)[] };
export type Switch = NumberField & { meaning: string; amount: string; slider: number[]; resting: number };

/** For each call, its request and the messages that may answer it. */
export type Calls = {
  "imagine/opening": [Nothing, Message<"opening", { sheet: Packed<Sheet>; target: string; run: RunMessage[] }>];
  "imagine/example": [{ name: string }, Message<"example", { sheet: Packed<Sheet>; target: string }>];
  "imagine/generate": [Nothing, SheetMessage];
  "imagine/walk": [{ sheet: Sheet; to: Cell }, SheetMessage];
  "imagine/open": [
    { sheet: Sheet; matrix: MatrixFields; layout: string | null; floor: string | null; cellM: number | null },
    Message<
      "opened",
      { sheet: Packed<Sheet>; text: string; settings: Settings | null; target: string | null; file: OpenedFile | null }
    >,
  ];
  "imagine/estimate": [
    { sheet: Sheet; settings: Settings },
    Message<"estimate", { seconds: number; inert: Record<string, string> }>,
  ];
  "imagine/run": [
    RunRequest & { asked: boolean; earlier: Grid[] },
    RunMessage | Message<"changes", { samples: Changes[] }>,
  ];
  "imagine/glance": [RunRequest, Message<"glance", { result: Packed<Result> }>];
  "imagine/dollhouse": [{ seen: Sheet; sample: Grid }, Message<"dollhouse", { figure: Figure }>];
  "imagine/save_map": [{ name: string; sheet: Sheet }, FileMessage];
  "imagine/save_settings": [{ sheet: Sheet; target: string; settings: Settings }, FileMessage];
  "imagine/save_animation": [{ seen: Sheet; timeline: Timeline; frames: Keyframe[] }, FileMessage];
};

/** From `constants` in calls.py. */
export type Constants = {
  presets: { title: string; settings: Settings }[];
  opening: Settings;
  switches: Switch[];
  numbers: NumberField[];
  more: (NumberField | Choice)[];
  cellRangeM: number[];
  cellM: number;
};

export interface Run extends Job<Run> {
  /** One that was not asked for is made only if it will be quick. */
  asked: boolean;
  /** Whether it shows nothing until it has its result. */
  quiet: boolean;
  seen: Sheet | null;
  timeline: Timeline | null;
  frames: Keyframe[];
  result: Result | null;
  /** What differs from the run before, in each sample. */
  effect: { cause: string; samples: Changes[] } | null;
}
export type Pen = { tool: string; label: number; sizeM: number; turned: boolean };

/** `first.js` has the first values. */
export type TabState = {
  pen: Pen;
  /** Where each switched-off slider rests. */
  amounts: Record<string, number>;
  imagineView: { layers: Layers; sample: number };
  run: Run | null;
  /** The belief and the goal from one network call. It has no samples. */
  glance: Run | null;
  /** Whether the inputs have changed since a run was last begun. */
  due: boolean;
};
