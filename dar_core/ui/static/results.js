// A benchmark's episodes as a table. Choosing a row runs that episode.

import {make} from "./chrome.js";

const COLUMNS = {
  Home: row => row.home, Episode: row => row.number, Target: row => row.target, Policy: row => row.policy,
  SPL: row => Number(row.spl).toFixed(2), Steps: row => row.steps, Result: row => row.cause ?? "found",
};

export function showResults(panel, rows, choose) {
  const onlyFailures = panel.querySelector("input");
  const line = (row, index) => make("tr", {onclick: () => choose(index), className: row.success ? "" : "dar-failed"},
    ...Object.values(COLUMNS).map(value => make("td", {}, String(value(row)))), make("td", {}, make("button", {}, "Watch")));
  onlyFailures.onchange = () => {
    const body = make("tbody");
    rows.forEach((row, index) => (onlyFailures.checked && row.success) || body.append(line(row, index)));
    const head = make("tr", {}, ...[...Object.keys(COLUMNS), ""].map(name => make("th", {}, name)));
    panel.querySelector("table").replaceChildren(make("thead", {}, head), body);
  };
  onlyFailures.onchange();
  panel.hidden = false;
}
