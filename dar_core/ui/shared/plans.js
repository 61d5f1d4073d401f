// The plans of a pane's maps. The server traces each one; until it has, the last plan is patched with cells.

/** @import { Home, Item, PackedPlan } from "../drawing/types.d.ts" */
/** @import { Grid } from "./messages.d.ts" */
import { ask } from "./calls.js";
import { OUTSIDE, UNKNOWN } from "./constants.js";
import { boxOf, covering, filled, joined, memoised } from "./grid.js";
import { sinceStroke } from "./pointing.js";
import { Task } from "./tasks.js";

const HOLD_MS = 400; // the last whole picture stays this long for a plan that is on its way
const AFTER_STROKE_MS = 160; // the server is left to the belief, which follows the brush
const MOST_PATCHED = 0.2; // of a home's cells, not counting those that are newly seen

/** @typedef {{shapes: {role: string, label: number, path: Path2D}[], seen: Path2D | null}} Plan */
/** The cells that have changed since `home`: their labels now, and 1 where they have become unknown. */
/** @typedef {{home: Home, plan: Plan, changed: Grid, erased: Grid}} Patched */

/** By grid, and then by what is seen of it. Null is a map that has no plan. */
const known = memoised((/** @type {Grid} */ _) => /** @type {WeakMap<Grid, Plan | null>} */ (new WeakMap()));
/** @param {Home} home */
export const planOf = ({ grid, seen }) => known(grid).get(seen ?? grid);

/** @param {Home} home @param {PackedPlan | null} packed */
function keep({ grid, seen }, packed) {
  const shapes = packed?.shapes.map(([role, label, path]) => ({ role, label, path: new Path2D(path) }));
  known(grid).set(seen ?? grid, shapes ? { shapes, seen: packed?.seen ? new Path2D(packed.seen) : null } : null);
}

/** What has changed between two grids, or null if it is too much to patch. */
const changes = memoised((/** @type {Grid} */ from) =>
  memoised((/** @type {Grid} */ to) => {
    const box = joined(boxOf(from), boxOf(to));
    const [before, after] = [from, to].map((grid) => covering(grid, box, UNKNOWN).data);
    const [changed, erased] = [filled(box, UNKNOWN), filled(box, 0)];
    let [count, indoors] = [0, 0];
    for (let index = 0; index < after.length; index++) {
      if (after[index] !== UNKNOWN && after[index] !== OUTSIDE) indoors++;
      if (after[index] === before[index]) continue;
      if (before[index] !== UNKNOWN) count++;
      changed.data[index] = after[index];
      erased.data[index] = Number(after[index] === UNKNOWN);
    }
    return count <= MOST_PATCHED * indoors ? { changed, erased } : null;
  }),
);

export class Plans {
  /** The latest home in each table whose plan has come. @type {Map<string, Home>} */
  #latest = new Map();
  /** @type {Home[]} */
  #wanted = [];
  #unpatched = false;
  /** The latest items that were drawn with all their plans. @type {Item[]} */
  #whole = [];
  #waitingSince = 0;
  #restUntil = 0;
  #timer = 0;
  #task = new Task(() => {});

  /** @param {() => void} redraw */
  constructor(redraw) {
    this.redraw = redraw;
  }

  /**
   * An older plan to stand in for one that has not come, if there is one that will do. In an episode, what was last
   * imagined will always do, so that the robot never waits for a plan.
   * @param {Home} home @returns {Patched | null}
   */
  standIn(home) {
    this.#wanted.push(home);
    const old = this.#latest.get(home.table);
    const [plan, patchable] = [old && planOf(old), home.table === "seen" || (home.seen && old?.seen)];
    const patch = old && plan && patchable && changes(old.seen ?? old.grid)(home.seen ?? home.grid);
    const alike = patch && (home.table !== "imagined" || changes(old.grid)(home.grid));
    this.#unpatched ||= !alike;
    return alike ? { home: old, plan, ...patch } : null;
  }

  /** @param {Home} home */
  drawn(home) {
    this.#latest.set(home.table, home);
  }

  /**
   * Ask for the plans that these items lacked. Returns the items to show in their place for now, if any.
   * @param {Item[]} items @param {number} cellM @param {boolean} moved whether the view is of something else now
   */
  finish(items, cellM, moved) {
    const painting = sinceStroke() < AFTER_STROKE_MS;
    if (!this.#unpatched) this.#whole = items;
    else if (moved || painting) this.#whole = [];
    this.#waitingSince = this.#unpatched ? this.#waitingSince || performance.now() : 0;
    if (this.#wanted.length && !painting && !this.#task.running) this.#fetch(this.#wanted, items, cellM);
    const holding = this.#unpatched && this.#whole.length && performance.now() - this.#waitingSince < HOLD_MS;
    clearTimeout(this.#timer);
    if (holding || (painting && this.#wanted.length)) this.#timer = window.setTimeout(this.redraw, AFTER_STROKE_MS);
    return holding ? this.#whole : null;
  }

  begin() {
    [this.#wanted, this.#unpatched] = [[], false];
  }

  /** The server rests for as long as it worked, so a map that never stops changing leaves it time for the rest. @param {Home[]} homes @param {Item[]} items @param {number} cellM */
  async #fetch(homes, items, cellM) {
    /** @type {(PackedPlan | null)[]} */
    let plans = [];
    await this.#task.run(async (signal) => {
      await new Promise((resolve) => setTimeout(resolve, this.#restUntil - performance.now()));
      const began = performance.now();
      ({ plans } = await ask("drawing/plans", { homes, cellM }, signal));
      this.#restUntil = performance.now() + Math.min(performance.now() - began, HOLD_MS / 2);
    });
    for (const [index, home] of homes.entries()) {
      keep(home, plans[index] ?? null);
      this.drawn(home);
    }
    [this.#whole, this.#waitingSince] = [items, 0];
    this.redraw();
  }
}
