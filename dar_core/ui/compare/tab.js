// The Compare tab: two jobs, each with its own state and its own Stop.

import { ask } from "../shared/calls.js";
import { find, findAll, saveMenu } from "../shared/dom.js";
import { store } from "../shared/state.js";
import { save } from "../shared/tasks.js";
import { mountContrast } from "./contrast.js";
import { mountSweep } from "./sweep.js";

/** @param {HTMLElement} root */
export function mount(root) {
  mountContrast(root);
  const card = find(root, "section", ".dar-sweep");
  const { curves, status } = mountSweep(card);
  saveMenu(card, (name) => {
    const { sweep } = store.state;
    if (name !== "csv") curves.save("dar-sweep.svg");
    else if (sweep) {
      const request = {
        name: sweep.name,
        points: sweep.points,
        mapName: sweep.inputs.map.name,
        target: sweep.inputs.target,
      };
      save(status, (signal) => ask("compare/save", request, signal));
    }
  });
  store.watch(["sweep"], ({ sweep }) => {
    for (const each of findAll(card, "button", "[data-save]")) each.disabled = !sweep?.figure;
  });
}
