// One frontier's prediction, spelled out: f_s, then M·f_s with each score split by the object that gave it.

/** @import { Workings } from "./types.d.ts" */
import { labelOf, OBJECTS } from "../shared/constants.js";
import { make } from "../shared/dom.js";
import { theme } from "../shared/theme.js";

const RANKS_SHOWN = 6;

/** @typedef {{score: number, index: number, name: string}} Rank */

/** @param {string} name */
const colourOf = (name) => theme().classes[labelOf(name)];

/** @param {string} name */
function chip(name) {
  const span = make("span", { className: "dar-chip" }, name);
  span.style.setProperty("--swatch", colourOf(name));
  return span;
}

/** @param {"td" | "th"} tag @param {(Node | string)[]} cells */
const row = (tag, ...cells) => make("tr", {}, ...cells.map((cell) => make(tag, {}, cell)));

/** @param {string} symbol */
const withSubscript = (symbol) => make("span", {}, symbol, make("sub", {}, "s"));

/** @param {Workings} frontier @param {Rank[]} ranked */
function verdict({ neighbours, predicted }, [first, second = first]) {
  if (!neighbours.length) return "No object has been seen, so nothing is predicted and this zone gets no bias.";
  if (!first.score) return "Every score is zero, so nothing is predicted and this zone gets no bias.";
  if (!predicted)
    return `A tie between ${first.name} and ${second.name}, so nothing is predicted and this zone gets no bias.`;
  return `Predicts ${predicted}, ahead of ${second.name} by ${(first.score - second.score).toFixed(3)}. The outlined zone gets the bias.`;
}

/** @param {Workings} frontier */
function truthNote({ hidden, predicted }) {
  if (!hidden) return "";
  const there = `Unseen in the zone: ${hidden.join(", ") || "no object"}.`;
  if (!predicted) return make("p", {}, there);
  const note = make("p", {}, `${hidden.includes(predicted) ? "✓ Right." : "✗ Wrong."} ${there}`);
  note.dataset.tone = hidden.includes(predicted) ? "good" : "problem";
  return note;
}

/** @param {Workings | undefined} frontier @param {(row: number, column: number) => void} pick is given the entry behind a part of a bar */
export function workings(frontier, pick) {
  if (!frontier) return [make("p", {}, "This map has no frontier: no seen floor borders the unknown.")];
  const ranked = frontier.scores
    .map((score, index) => ({ score, index, name: OBJECTS[index] }))
    .sort((a, b) => b.score - a.score);
  const lead = [make("p", { className: "dar-verdict" }, verdict(frontier, ranked)), truthNote(frontier)];
  if (!frontier.neighbours.length) return lead;

  /** @param {Rank} rank */
  function bar({ index, name }) {
    const parts = (frontier?.parts[index] ?? []).flatMap((part, column) => {
      const piece = make("i", {
        title: `${OBJECTS[column]} gives ${name} ${part.toFixed(3)}`,
        onclick: () => pick(index, column),
      });
      Object.assign(piece.style, {
        width: `${(100 * part) / ranked[0].score}%`,
        background: colourOf(OBJECTS[column]),
      });
      return part ? [piece] : [];
    });
    return make("div", { className: "dar-bar" }, ...parts);
  }

  const ranking = ranked.slice(0, RANKS_SHOWN).map((each) => row("td", each.name, bar(each), each.score.toFixed(3)));
  const seen = frontier.neighbours.map(({ name, metres, proximity }) =>
    row("td", chip(name), `${metres.toFixed(1)} m`, proximity.toFixed(3)),
  );
  return [
    ...lead,
    make("table", { className: "dar-ranking" }, row("th", "Predicted", "From", withSubscript("M·f")), ...ranking),
    make("table", {}, row("th", "Seen", "Distance", withSubscript("f")), ...seen),
  ];
}
