// The goal rule's scores of a result's frontiers, in words.

/** @import { Cell, Frontier } from "./messages.d.ts" */
import { distance } from "./grid.js";

const POINTED_CELLS = 6;

/** Those that have a score, best first. @template {Frontier} F @param {F[]} frontiers */
export const ranked = (frontiers) =>
  frontiers.filter(({ score }) => score).sort((a, b) => Number(b.score) - Number(a.score));

/** @param {Frontier} frontier */
export const scoreTag = ({ score }) => (score ? score.toFixed(2) : null);

/** As in "Expected SPL 0.62: chance 41%, search 2.5 m, walk 1.8 m". @param {Frontier} frontier */
export function scoreText(frontier) {
  const parts = Object.entries(frontier.parts ?? {}).map(([title, value]) => {
    const [name, unit = ""] = title.split(", ");
    return `${name.toLowerCase()} ${value}${unit === "%" ? "" : " "}${unit}`;
  });
  return frontier.score ? `Expected SPL ${scoreTag(frontier)}: ${parts.join(", ")}` : "";
}

/** The scored frontier that a cell is on or beside. @template {Frontier} F @param {F[]} frontiers @param {Cell} cell */
export const scoredAt = (frontiers, cell) =>
  ranked(frontiers).find(({ cells }) => cells.some((each) => distance(each, cell) < POINTED_CELLS));
