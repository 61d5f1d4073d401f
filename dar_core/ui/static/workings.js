// One frontier's prediction, spelled out: f_s, then M·f_s with each score split by the object that gave it.

import {make} from "./chrome.js";
import {FIRST_OBJECT} from "./grid.js";
import {labelOf, look, nameOf} from "./look.js";

const RANKS_SHOWN = 6;

function chip(name) {
  const span = make("span", {className: "dar-chip"}, name);
  span.style.setProperty("--swatch", look().css[labelOf(name)]);
  return span;
}

const row = (tag, ...cells) => make("tr", {}, ...cells.map(cell => make(tag, {}, cell)));

function verdict({neighbours, predicted}, [first, second]) {
  if (!neighbours.length) return "No object has been seen, so nothing is predicted and this zone gets no bias.";
  if (!first.score) return "Every score is zero, so nothing is predicted and this zone gets no bias.";
  if (!predicted) return `A tie between ${first.name} and ${second.name}, so nothing is predicted and this zone gets no bias.`;
  return `Predicts ${predicted}, ahead of ${second.name} by ${(first.score - second.score).toFixed(3)}. The outlined zone gets the bias.`;
}

function truthNote({hidden, predicted}) {
  if (!hidden) return "";
  const there = `Unseen in the zone: ${hidden.join(", ") || "no object"}.`, right = hidden.includes(predicted);
  const note = make("p", {}, predicted ? `${right ? "✓ Right." : "✗ Wrong."} ${there}` : there);
  note.dataset.tone = !predicted ? "" : right ? "good" : "problem";
  return note;
}

// `pick(row, column)` is called with the matrix entry behind a part of a bar.
export function workings(frontier, pick) {
  if (!frontier) return [make("p", {}, "This map has no frontier: no seen floor borders the unknown.")];
  const ranked = frontier.scores.map((score, index) => ({score, index, name: nameOf(index + FIRST_OBJECT)})).sort((a, b) => b.score - a.score);
  const lead = [make("p", {className: "dar-verdict"}, verdict(frontier, ranked)), truthNote(frontier)];
  if (!frontier.neighbours.length) return lead;
  const bar = ({index, name}) => make("div", {className: "dar-bar"}, ...frontier.parts[index].flatMap((part, column) => {
    if (!part) return [];
    const piece = make("i", {title: `${nameOf(column + FIRST_OBJECT)} gives ${name} ${part.toFixed(3)}`, onclick: () => pick(index, column)});
    Object.assign(piece.style, {width: `${100 * part / ranked[0].score}%`, background: look().css[column + FIRST_OBJECT]});
    return piece;
  }));
  return [
    ...lead,
    make("table", {className: "dar-ranking"}, row("th", "Predicted", "From", make("span", {}, "M·f", make("sub", {}, "s"))),
      ...ranked.slice(0, RANKS_SHOWN).map(each => row("td", each.name, bar(each), each.score.toFixed(3)))),
    make("table", {}, row("th", "Seen", "Distance", make("span", {}, "f", make("sub", {}, "s"))),
      ...frontier.neighbours.map(({name, metres, proximity}) => row("td", chip(name), `${metres.toFixed(1)} m`, proximity.toFixed(3)))),
  ];
}
