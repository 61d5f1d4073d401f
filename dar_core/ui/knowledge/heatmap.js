// The matrix as a heatmap, with the controls that edit it.

/** @import { Figure } from "../shared/messages.d.ts" */
/** @import { Status } from "../shared/status.js" */
import { OBJECTS } from "../shared/constants.js";
import { bind, bindField, find, make, setOptions } from "../shared/dom.js";
import { Plot } from "../shared/plot.js";
import { store } from "../shared/state.js";
import { theme } from "../shared/theme.js";
import { editMatrix } from "../shared/words.js";
import { isHeldAtZero, scoreOf, shelfOf, switchTo, withScore } from "./matrix.js";

/** @param {HTMLElement} root @param {Status} status */
function bindScore(root, status) {
  const score = find(root, "input", "[data-score]");
  const shown = () => Number(scoreOf(store.state.matrix.fields, store.state.knowledgeView).toFixed(6));
  bind(score, ["matrix"], shown, (value) => {
    const { matrix, knowledgeView: entry } = store.state;
    editMatrix(`${[entry.relation, entry.row, entry.column]}`, withScore(matrix.fields, entry, value));
  });
  score.onchange = () => status.accepts(find(root, "div", "[data-sheet=matrix]"));
  store.watch(["knowledgeView", "settings"], ({ knowledgeView }) => {
    score.valueAsNumber = shown();
    score.disabled = isHeldAtZero(knowledgeView);
  });
  const weight = find(root, "input", "[data-weight]");
  bind(
    weight,
    ["matrix"],
    ({ matrix }) => matrix.fields.spatial_weight,
    (value) => editMatrix("weight", { ...store.state.matrix.fields, spatial_weight: value }),
  );
  store.watch(["matrix"], ({ matrix }) => {
    find(root, "output").value = `${matrix.fields.spatial_weight}`;
  });
}

/** @param {HTMLElement} root */
function bindShelf(root) {
  const [choose, against] = [find(root, "select", "[data-choose]"), find(root, "select", "[data-option=against]")];
  choose.onchange = () => switchTo(choose.value);
  store.watch(["shelf", "matrix"], (state) => {
    const names = Object.keys(shelfOf(state));
    const { name } = state.matrix;
    choose.replaceChildren(
      ...[...new Set([...names, name])].map((each) =>
        make("option", { value: each, hidden: !names.includes(each) }, each),
      ),
    );
    choose.value = name;
    setOptions(against, { "": "Compare with…", ...Object.fromEntries(names.map((each) => [each, `Less: ${each}`])) });
    against.value = state.knowledgeView.against;
  });
  bindField(against, "knowledgeView", "against");
}

/** @param {HTMLElement} root @param {Status} status @returns {(figure: Figure) => void} shows a new figure */
export function mountHeatmap(root, status) {
  const plot = new Plot(find(root, "div", ".dar-heatmap"), ({ pointIndex: [row, column] }) =>
    store.amend("knowledgeView", { row, column }),
  );
  for (const side of /** @type {const} */ (["row", "column"])) {
    const select = find(root, "select", `[data-cell=${side}]`);
    setOptions(select, Object.fromEntries(OBJECTS.entries()));
    bindField(select, "knowledgeView", side);
  }
  bindField(find(root, "select", "[data-option=relation]"), "knowledgeView", "relation");
  bindScore(root, status);
  bindShelf(root);
  /** @type {Figure | null} */
  let latest = null;

  function show(figure = latest) {
    latest = figure;
    const { row, column } = store.state.knowledgeView;
    const outline = {
      type: "rect",
      x0: column - 0.5,
      x1: column + 0.5,
      y0: row - 0.5,
      y1: row + 0.5,
      line: { color: theme().belief, width: 2 },
    };
    plot.show(figure && { ...figure, layout: { ...figure.layout, shapes: [outline] } });
  }

  store.watch(["knowledgeView"], () => show());
  return show;
}
