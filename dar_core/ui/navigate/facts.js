// A lane's figures at the step on show: what it has wasted, what it is doing, and how it scored the frontiers.

/** @import { State } from "../shared/shapes.d.ts" */
/** @import { EpisodeStep, Lane } from "./types.d.ts" */
import { find, make } from "../shared/dom.js";
import { ranked, scoreTag } from "../shared/scores.js";
import { lanesOf, titleOf } from "./episode.js";
import { BY_HAND, doing, eventsAt, wastedParts } from "./events.js";
import { STATE_COLOURS, swatch } from "./timeline.js";

export const SCORES_SHOWN = 4;
/** @type {Record<string, string>} */
const STATE_OF = { exploring: "explore", approaching: "approach", recovering: "recover", [BY_HAND]: BY_HAND };

/** The walk so far as a bar, with its wasted parts at the end. @param {HTMLElement} root @param {EpisodeStep | undefined} step */
function showWaste(root, step) {
  root.hidden = !step?.waste;
  const parts = wastedParts(step?.waste);
  const colour = (/** @type {string} */ part) => STATE_COLOURS[STATE_OF[part]] ?? "ink";
  const lengths = parts.map(([part, metres]) => {
    const length = swatch(colour(part));
    length.style.width = `${(100 * metres) / Math.max(step?.walked ?? 0, metres)}%`;
    return length;
  });
  root.replaceChildren(
    make("div", {}, ...lengths),
    parts.length ? "Wasted:" : "Nothing wasted so far.",
    ...parts.map(([part, metres]) => make("span", {}, swatch(colour(part)), `${metres.toFixed(1)} m ${part}`)),
  );
}

/** The frontiers as the last decision had them, for as long as the search goes on. @param {EpisodeStep[]} past */
export const frontiersOf = (past) =>
  past.at(-1)?.seesTarget ? [] : (past.findLast(({ thought }) => thought)?.thought?.frontiers ?? []);

/** Those of the first lane that scores its frontiers. @param {HTMLElement} root @param {State} state */
export function showScores(root, { episode, playback }) {
  const lanes = lanesOf(episode).map(({ shots }) => ranked(frontiersOf(shots.slice(0, playback.at + 1))));
  const best = lanes.find(({ length }) => length)?.slice(0, SCORES_SHOWN) ?? [];
  const titles = Object.keys(best[0]?.parts ?? {});
  /** @type {(tag: "th" | "td", cells: unknown[]) => HTMLElement} */
  const row = (tag, cells) => make("tr", {}, ...cells.map((cell) => make(tag, {}, String(cell ?? ""))));
  root.hidden = !best.length;
  find(root, "table").replaceChildren(
    row("th", ["", "Score", ...titles]),
    ...best.map((each, at) => row("td", [letterOf(at), scoreTag(each), ...titles.map((title) => each.parts?.[title])])),
  );
}

/** The best has the goal's flag on the map, and the rest have letters. @param {number} rank */
export const letterOf = (rank) => (rank ? String.fromCharCode(64 + rank) : "Goal");

/** @param {EpisodeStep[]} past @param {string} target */
function narrate(past, target) {
  const step = past[past.length - 1];
  const bump = eventsAt(past, past.length - 1).includes("bump") ? "It bumped into something. " : "";
  if (doing(step) === BY_HAND) return `${bump}This step was taken by hand.`;
  if (doing(step) === "recover") return `${bump}It is stuck or out of goals, and is trying another way.`;
  if (step.seesTarget) return `${bump}The ${target} is on the map, and it is heading there.`;
  return bump + (past.findLast(({ thought }) => thought)?.thought?.explanation ?? "Looking round.");
}

/** @param {HTMLElement} root @param {Lane | undefined} lane @param {EpisodeStep[]} past @param {string} target */
export function showFacts(root, lane, past, target) {
  const step = past.at(-1);
  const end = lane?.shots.length === past.length ? lane.outcome : null;
  const policyCalls = past.flatMap(({ thought }) => thought ?? []);
  const figures = {
    ...(step && {
      Step: step.step,
      Walked: `${Number(end?.walked_m ?? step.walked).toFixed(1)} m`,
      Decisions: policyCalls.length,
      Bumps: step.collisions ?? 0,
    }),
    ...(end && {
      SPL: end.spl.toFixed(2),
      Shortest: `${end.shortest_m.toFixed(1)} m`,
      "Left to go": end.dts === null ? "no way" : `${end.dts.toFixed(1)} m`,
    }),
  };
  find(root, "h3").textContent = lane ? titleOf(lane.policy) : "The robot's view appears here";
  find(root, "dl").replaceChildren(
    ...Object.entries(figures).map(([name, value]) =>
      make("div", {}, make("dt", {}, name), make("dd", {}, String(value))),
    ),
  );
  const note = find(root, "p");
  note.dataset.tone = end ? (end.success ? "good" : "problem") : "";
  if (!step) note.textContent = "It gets colour, depth, labels and its pose, and builds the map from those alone.";
  else if (end) note.textContent = end.success ? `Found the ${target}.` : `Failed: ${end.cause}.`;
  else note.textContent = narrate(past, target);
  showWaste(find(root, "div", ".dar-waste"), step);
}
