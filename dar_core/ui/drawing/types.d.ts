// What a pane draws, and the calls that turn it into plans and figures. drawing/items.py has the same items.

import type { Cell, FileMessage, Grid, Message, Sheet } from "../shared/messages.d.ts";

/** How a map is shown. "imaginedHome" leaves out the outside, "truth" is faint, and "noisy" is always cells. */
export type Table = "seen" | "imagined" | "imaginedHome" | "truth" | "noisy";
export type Ink = "cell" | "fill" | "light" | "line";
/** A class's label, a name from `DAR.drawing.colours`, or "#rrggbb". */
export type Colour = number | string;
/** From a grid's own cells to the sheet. */
export type Affine = number[][];

export type Home = { kind: "home"; grid: Grid; table: Table; toSheet: Affine; seen?: Grid };
export type Heat = { kind: "heat"; layer: Screened | "noise"; grid: Grid; toSheet: Affine; peak?: number };
export type Screened = "belief" | "disagreement";
/** Its points are continuous, and `layer` is its name in a legend. */
export type Mark = {
  kind: "line";
  layer: string;
  points: Cell[];
  colour: Colour;
  width?: number;
  closed?: boolean;
  dashed?: boolean;
  arrow?: boolean;
  tag?: string | null;
};
export type Ring = { kind: "ring"; layer: string; bounds: number[]; colour: Colour; dashed: boolean };
export type Dots = { kind: "dots"; layer: string; points: Cell[]; colour: Colour };
export type Pin = { kind: "pin"; layer: string; at: Cell; shape: "agent" | "goal" | "place"; text?: string };
export type Tag = { kind: "tag"; layer: string; at: Cell; text: string; colour: Colour };
export type Item = Home | Heat | Mark | Ring | Dots | Pin | Tag;
export type Panel = { title: string; cellM: number; items: Item[]; bounds?: number[] };
type Panels = Panel[];
/** A pane, or a panel that is being put together. */
export type Surface = { viewport: { cellM: number }; add(item: Item): void };

/** Each shape is a role, a label and an SVG path. `seen` is the outline of what has been seen. */
export type PackedPlan = { shapes: [string, number, string][]; seen: string };
/** A PNG carries `sheet`, so that it opens as a map. With `canvas`, the panels that put one on the other come first. */
export type Picture = { panels: Panels; columns?: number; sheet?: Sheet; canvas?: unknown[] };

/** For each call, its request and the messages that may answer it. */
export type Calls = {
  "drawing/plans": [{ homes: Home[]; cellM: number }, Message<"plans", { plans: (PackedPlan | null)[] }>];
  "drawing/figure": [
    {
      panels: Panels;
      format: string;
      look: string;
      legend: boolean;
      caption: string;
      columns: number | null;
      sheet: Sheet | null;
      canvas: unknown[] | null;
      thing: string | null;
    },
    FileMessage,
  ];
};

/** From `constants` in calls.py. */
export type Constants = {
  colours: Record<string, string>;
  darkColours: Record<string, string>;
  /** "#rrggbbaa" by label. */
  inks: Record<"light" | "dark", Record<Table, Record<Ink, string[]>>>;
  roles: Record<string, [fill: Ink | null, stroke: Ink | null, width: number]>;
  screens: Record<Screened, { pitch: number; size: number; least: number; wash: number }>;
  /** Each pin's discs, from the largest. */
  pins: Record<Pin["shape"], [radius: number, colour: string][]>;
  /** The words at each end of a scale. */
  scales: Record<string, string[]>;
  noise: string[];
  penM: number;
  mostLetters: number;
};
