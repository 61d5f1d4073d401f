// The Knowledge tab: the matrix, and what it predicts at each frontier of Imagine's map.

import {Asking} from "./asking.js";
import {make, saveMenu, speaker} from "./chrome.js";
import {FIRST_OBJECT, widened} from "./grid.js";
import {currentSheet} from "./imagine.js";
import {keep} from "./kept.js";
import {drawFrontiers, drawGrid, drawNames, drawPath, drawSquares} from "./layers.js";
import {classes, labelOf, look} from "./look.js";
import {Camera, Pane} from "./pane.js";
import {Plot} from "./plot.js";
import {download, inbox, pack} from "./wire.js";
import {workings} from "./workings.js";

const COUNTING = 0.05; // an object with less proximity than this gets no line
const [receive, open] = inbox();
export {receive};

export function mount(element, trigger) {
  const find = selector => element.querySelector(selector), root = find(".dar-knowledge"), say = speaker(element);
  const objects = classes.slice(FIRST_OBJECT).map(({name}) => name), camera = new Camera(), picker = find("[data-frontier]");
  const cell = {row: find("[data-cell=row]"), column: find("[data-cell=column]")}, asking = new Asking(find("form"), trigger);
  let sheet = null, borrowed = null, view = null, place = null, examples = {}, page = "matrix", turn = 0, note = "";

  const option = name => find(`[data-option=${name}]`);
  const options = () => ({
    walking: Boolean(option("walking").value), zeroed: option("zeroed").checked,
    relation: option("relation").value, against: option("against").value,
  });
  const gap = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
  const chosen = () => (place ? view?.frontiers.toSorted((a, b) => gap(a.position, place) - gap(b.position, place)) : view?.frontiers)?.[0];

  const heatmap = new Plot(find(".dar-heatmap"), ({pointIndex}) => pick(...pointIndex));
  const confusion = new Plot(find(".dar-confusion"), ({pointIndex}) => pointIndex in examples && borrow(examples[pointIndex]));
  const pane = new Pane(find(".dar-stage canvas"), camera, {
    press(at) {
      const hit = view?.frontiers.filter(({position}) => gap(position, at) * camera.zoom < 30);
      return hit?.length ? {end() { place = at; explain(); }} : null;
    },
    draw() {
      drawSquares(pane);
      if (!view) return;
      const frontier = chosen();
      if (sheet.truth && find("[data-layer=truth]").checked) drawGrid(pane, sheet.truth, "ghost");
      drawGrid(pane, sheet.seen, "seen");
      drawNames(pane, sheet.seen);
      const counting = frontier?.neighbours.filter(({proximity}) => proximity > COUNTING) ?? [];
      for (const near of counting) drawPath(pane, [frontier.position, near.cell], look().css[labelOf(near.name)], 1 + 4 * near.proximity);
      drawFrontiers(pane, view.frontiers, view.zone, frontier, false);
    },
  });

  async function lookAgain() {
    const next = borrowed ?? currentSheet();
    if (next !== sheet) {
      [sheet, view, camera.cellM] = [next, null, next.cellM];
      camera.fit(widened(sheet.seen.extent ?? sheet.seen, 1.5 / sheet.cellM));
    }
    find("[data-do=back]").hidden = !borrowed;
    find("[data-layer=truth]").disabled = !sheet.truth;
    root.dataset.state = "working";
    trigger("look", {...options(), turn: ++turn, sheet: await pack(sheet)});
    if (page === "errors") trigger("survey", options());
  }

  function explain() {
    const frontier = chosen();
    picker.selectedIndex = view.frontiers.indexOf(frontier);
    find(".dar-workings").replaceChildren(...workings(frontier, (row, column) => { turnTo("matrix"); pick(row, column); }));
    pane.redraw();
  }

  function pick(row = cell.row.selectedIndex, column = cell.column.selectedIndex) {
    [cell.row.selectedIndex, cell.column.selectedIndex] = [row, column];
    if (!view) return;
    find("[data-score]").value = Number(view.values[row][column].toFixed(3));
    const outline = {type: "rect", x0: column - 0.5, x1: column + 0.5, y0: row - 0.5, y1: row + 0.5, line: {color: look().belief, width: 2}};
    heatmap.show({...view.figure, layout: {...view.figure.layout, shapes: [outline]}});
  }

  function turnTo(name) {
    page = name;
    for (const button of element.querySelectorAll("[data-page]")) button.ariaPressed = button.dataset.page === name;
    for (const each of element.querySelectorAll("[data-sheet]")) each.hidden = each.dataset.sheet !== name;
    if (name === "errors") { say("Walking through 60 homes…", "quiet"); trigger("survey", options()); }
  }

  const borrow = index => trigger("example", {index, ...options()});
  const change = (what, value) =>
    trigger("change", {what, value, relation: options().relation, row: cell.row.selectedIndex, column: cell.column.selectedIndex});

  for (const select of Object.values(cell)) {
    select.append(...objects.map(name => new Option(name)));
    select.onchange = () => pick();
  }
  cell.column.selectedIndex = 1;
  for (const control of element.querySelectorAll("[data-option]")) control.onchange = lookAgain;
  for (const button of element.querySelectorAll("[data-page]")) button.onclick = () => turnTo(button.dataset.page);
  picker.onchange = () => { place = view.frontiers[picker.selectedIndex].position; explain(); };
  find("[data-layer=truth]").onchange = () => pane.redraw();
  find("[data-score]").onchange = ({target}) => change("cell", target.value === "" ? null : Number(target.value));
  find("[data-weight]").onchange = ({target}) => change("weight", Number(target.value));
  find("[data-choose]").onchange = ({target}) => change("choose", target.value);
  find("[data-do=undo]").onclick = () => change("undo");
  find("[data-do=open]").onclick = () => document.querySelector("#dar-knowledge-upload").click();
  find("[data-do=back]").onclick = () => { borrowed = place = null; lookAgain(); };
  saveMenu(element, name => trigger("save", {name}));
  find("[data-page=ask]").hidden = window.DAR.public;
  turnTo("matrix");
  new IntersectionObserver(([{isIntersecting}]) => isIntersecting && lookAgain()).observe(root);

  open({
    view(message) {
      if (message.turn !== turn) return;
      view = message;
      for (const each of view.frontiers) {
        each.tag = each.predicted && each.hidden ? `${each.predicted} ${each.hidden.includes(each.predicted) ? "✓" : "✗"}` : each.predicted;
      }
      picker.replaceChildren(...view.frontiers.map(({tag}, index) => new Option(`${index + 1}: ${tag ?? "nothing"}`)));
      const kept = option("against").value;
      option("against").replaceChildren(new Option("Compare with…", ""), ...view.shelf.map(name => new Option(`Less: ${name}`, name, false, name === kept)));
      find("[data-choose]").replaceChildren(make("option", {hidden: true}, "Switch to…"), ...view.shelf.map(name => new Option(name)));
      find("[data-weight]").value = find("output").value = view.weight;
      find("[data-do=undo]").disabled = !view.undoable;
      if (page !== "errors") say(`${note} ${view.source} Imagine and Compare use this matrix.`, "quiet");
      note = "";
      explain();
      pick();
      root.dataset.state = "done";
    },
    changed({text, matrix}) {
      keep("matrix", matrix);
      note = text;
      asking.rest();
      if (text) turnTo("matrix");
      lookAgain();
    },
    survey(found) {
      examples = found.examples;
      confusion.show(found.figure);
      find("[data-accuracy]").replaceChildren(make("h3", {}, "Right"), ...Object.entries(found.accuracy).map(([name, share]) =>
        make("p", {}, make("span", {}, name), make("b", {}, `${(100 * share).toFixed(1)}%`))));
      find("[data-blamed]").replaceChildren(make("h3", {}, "Entries behind most errors"), ...found.blamed.map(({row, column, errors, example}) =>
        make("button", {onclick() { pick(row, column); borrow(example); }}, `${objects[column]} → ${objects[row]} `, make("small", {}, String(errors)))));
      say(`${found.text} Click a cell or an entry for an example.`, "quiet");
    },
    example(message) {
      [borrowed, place, find("[data-layer=truth]").checked] = [message.sheet, message.place, true];
      lookAgain();
    },
    extracting: progress => asking.show(progress),
    notice({text}) { asking.rest(); say(text, "problem"); },
    file({name, data}) { asking.rest(); download(name, data); },
  });
}
