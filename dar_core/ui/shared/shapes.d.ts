// The page's one state. Values are plain data, and are replaced, never changed. Each tab's `types.d.ts` adds its part.

import type * as compare from "../compare/types.d.ts";
import type * as imagine from "../imagine/types.d.ts";
import type * as knowledge from "../knowledge/types.d.ts";
import type * as navigate from "../navigate/types.d.ts";
import type * as wire from "./messages.d.ts";

/** `id` is new after each edit, and `loadId` after each load. */
export type MapInUse = { id: string; loadId: string; name: string; fromFile: boolean; sheet: wire.Sheet };
export type MatrixInUse = { id: string; name: string; fields: wire.MatrixFields };
export type Inputs = { map: MapInUse; target: string; settings: wire.Settings; matrix: MatrixInUse };

/** Work runs for as long as the state says "running". `before` is what it replaced, which a refusal brings back. */
export type Job<Self> = { id: string; status: "running" | "stopped" | "done"; inputs: Inputs; before: Self | null };

export type Layers = Record<string, boolean>;
export type Steps = { past: Partial<State>[]; future: Partial<State>[] };
export type HistoryKey = "mapHistory" | "homeHistory" | "matrixHistory";

export type State = Inputs & { tab: string; look: "plan" | "cells"; mapHistory: Steps } & imagine.TabState &
  navigate.TabState &
  compare.TabState &
  knowledge.TabState;
export type Key = keyof State;
