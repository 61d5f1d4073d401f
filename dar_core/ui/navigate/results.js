// A benchmark's episodes as a table. Choosing a row runs that episode.

/** @import { Benchmark, BenchmarkRow } from "./types.d.ts" */
import { button, find, make, press } from "../shared/dom.js";
import { store } from "../shared/state.js";
import { wastedParts } from "./events.js";

/** @type {Record<string, (row: BenchmarkRow) => unknown>} */
const COLUMNS = {
  Home: (row) => row.home,
  Episode: (row) => row.number,
  Target: (row) => row.target,
  Policy: (row) => row.policy,
  SPL: (row) => Number(row.spl).toFixed(2),
  Steps: (row) => row.steps,
  "Wasted, m": (row) =>
    wastedParts(row.waste_m)
      .map(([part, metres]) => `${metres.toFixed(1)} ${part}`)
      .join(", "),
  Result: (row) => row.cause ?? "found",
};

/** @param {HTMLElement} root @param {(benchmark: Benchmark, row: BenchmarkRow) => void} watch */
export function mountResults(root, watch) {
  const [panel, toggle] = [find(root, "div", ".dar-results"), button(root, "table")];
  const onlyFailures = find(panel, "input");

  function fill() {
    const { benchmark } = store.state;
    toggle.hidden = !benchmark;
    if (!benchmark) return;
    const body = make("tbody");
    for (const row of benchmark.rows.filter(({ success }) => !(onlyFailures.checked && success))) {
      const cells = Object.values(COLUMNS).map((value) => make("td", {}, String(value(row))));
      body.append(
        make(
          "tr",
          { onclick: () => watch(benchmark, row), className: row.success ? "" : "dar-failed" },
          ...cells,
          make("td", {}, make("button", {}, "Watch")),
        ),
      );
    }
    const head = make("tr", {}, ...[...Object.keys(COLUMNS), ""].map((name) => make("th", {}, name)));
    find(panel, "table").replaceChildren(make("thead", {}, head), body);
  }

  onlyFailures.onchange = fill;
  toggle.onclick = () => store.amend("navigateView", { table: !store.state.navigateView.table });
  store.watch(["benchmark"], fill);
  store.watch(["navigateView"], ({ navigateView }) => {
    panel.hidden = !navigateView.table;
    press(toggle, navigateView.table);
  });
}
