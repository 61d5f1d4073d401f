// One frontier's prediction, spelled out: beside the network's and the truth, then M·f_s split by the objects seen.

/** @import { Workings } from "./types.d.ts" */
import { DAR, labelOf, OBJECTS } from "../shared/constants.js";
import { make } from "../shared/dom.js";
import { theme } from "../shared/theme.js";

const RANKS_SHOWN = 6;

/** @typedef {{score: number, index: number, name: string}} Rank */

/** @param {string} name */
const colourOf = (name) => theme().classes[labelOf(name)];

/** @param {string} name */
export function chip(name) {
  const span = make("span", { className: "dar-chip" }, name);
  span.style.setProperty("--swatch", colourOf(name));
  return span;
}

/** @param {"td" | "th"} tag @param {(Node | string)[]} cells */
export const row = (tag, ...cells) => make("tr", {}, ...cells.map((cell) => make(tag, {}, cell)));

/** @param {number} share */
export const percent = (share) => `${(100 * share).toFixed(0)}%`;

/** @param {number} odds */
const chance = (odds) => percent(odds / (1 + odds));

/** @param {string} symbol */
const withSubscript = (symbol) => make("span", {}, symbol, make("sub", {}, "s"));

/** @param {number[]} scores @returns {Rank[]} */
const ranks = (scores) =>
  scores.map((score, index) => ({ score, index, name: OBJECTS[index] })).sort((a, b) => b.score - a.score);

/** Whether a class, or null for "nothing here", is right. @param {string | null | undefined} name @param {number[]} hidden */
export const isRight = (name, hidden) => (name ? hidden.includes(OBJECTS.indexOf(name)) : !hidden.length);

/** @param {Workings} frontier @param {Rank[]} ranked @param {boolean} weighed whether there is a base rate */
function verdict({ neighbours, predicted, confidence }, [first, second = first], weighed) {
  if (predicted && weighed)
    return `Predicts ${predicted}. Its chance, ${percent(confidence ?? 1)}, scales the zone's bias.`;
  if (predicted)
    return `Predicts ${predicted}, ahead of ${second.name} by ${(first.score - second.score).toFixed(3)}. The outlined zone gets the bias.`;
  let cause = `A tie between ${first.name} and ${second.name}`;
  if (!weighed && !neighbours.length) cause = "No object has been seen";
  else if (!first.score) cause = "Every score is zero";
  else if (first.score > second.score * 1.000001)
    cause = `The likeliest, ${first.name}, has only ${chance(first.score)}`;
  return `Predicts nothing here. ${cause}, so this zone gets no bias.`;
}

/** The matrix's answer, the network's, and the truth. @param {Workings} frontier */
function opinions({ predicted, expected, hidden }) {
  /** @param {string} who @param {string | null | undefined} name */
  function opinion(who, name) {
    const line = row(
      "td",
      who,
      name ? chip(name) : "nothing",
      hidden ? (isRight(name, hidden) ? "✓ Right" : "✗ Wrong") : "",
    );
    if (hidden) line.dataset.tone = isRight(name, hidden) ? "good" : "problem";
    return line;
  }
  const [network] = ranks(expected);
  const there = hidden?.length ? make("span", {}, ...hidden.map((index) => chip(OBJECTS[index]))) : "nothing";
  return make(
    "table",
    { className: "dar-opinions" },
    opinion("Matrix", predicted),
    network ? opinion("Network", network.score ? network.name : null) : row("td", "Network", "out of its reach", ""),
    hidden ? row("td", "Truth", there, "") : "",
  );
}

/** @param {Workings | undefined} frontier @param {boolean} weighed @param {(row: number, column: number) => void} pick is given the entry behind a part of a bar */
export function workings(frontier, weighed, pick) {
  if (!frontier) return [make("p", {}, "This map has no frontier: no seen floor borders the unknown.")];
  const { parts, expected, neighbours } = frontier;
  const ranked = ranks(frontier.scores).slice(0, RANKS_SHOWN);
  const sum = (/** @type {number} */ index) => parts[index].reduce((total, part) => total + part, 0);
  const longest = Math.max(...ranked.map(({ index }) => sum(index)));

  /** @param {Rank} rank */
  function line({ index, name, score }) {
    const pieces = parts[index].flatMap((part, column) => {
      const title = `${OBJECTS[column]} gives ${name} ${part.toFixed(3)}`;
      const piece = make("i", { title, onclick: () => pick(index, column) });
      Object.assign(piece.style, { width: `${(100 * part) / longest}%`, background: colourOf(OBJECTS[column]) });
      return part ? [piece] : [];
    });
    const network = expected.length ? chance(expected[index]) : "";
    const bar = make("div", { className: "dar-bar" }, ...pieces);
    return row("td", name, bar, sum(index).toFixed(2), network, weighed ? chance(score) : score.toFixed(3));
  }

  const header = row("th", "Class", "From", withSubscript("M·f"), "Network", weighed ? "Chance" : "Score");
  const sums = `Odds = base rate × (${DAR.knowledge.noClue} + M·fₛ), less the discount. Only wholly unseen objects count.`;
  const seen = neighbours.map(({ name, metres, proximity }) =>
    row("td", chip(name), `${metres.toFixed(1)} m`, proximity.toFixed(3)),
  );
  return [
    make("p", { className: "dar-verdict" }, verdict(frontier, ranked, weighed)),
    opinions(frontier),
    make("table", { className: "dar-ranking" }, header, ...ranked.map(line)),
    weighed ? make("p", { className: "dar-muted" }, sums) : "",
    seen.length
      ? make("table", { className: "dar-seen" }, row("th", "Seen", "Distance", withSubscript("f")), ...seen)
      : "",
  ];
}

/** Where a word may be, and the places to look. @param {import("../shared/messages.d.ts").Result} result */
export function placesToLook({ explanation, places = [] }) {
  const lines = places.map(({ stop, why, share }) => row("td", `${stop}`, why, percent(share)));
  return [
    make("p", { className: "dar-verdict" }, explanation),
    lines.length ? make("table", {}, row("th", "Stop", "Place", "Belief"), ...lines) : "",
  ];
}
