// Fitting the matrix in use to the user's own maps.

/** @import { Status } from "../shared/status.js" */
import { ask, Refusal, stream } from "../shared/calls.js";
import { button, find, onClicks } from "../shared/dom.js";
import { store } from "../shared/state.js";
import { Task } from "../shared/tasks.js";
import { adopt } from "./matrix.js";

/** @param {HTMLElement} page @param {Status} status */
export function mountFitting(page, status) {
  const [chooser, task] = [find(page, "input", "[data-homes]"), new Task(status.refuse)];

  /** @param {(signal: AbortSignal) => Promise<unknown[]>} gather the homes */
  async function fit(gather) {
    const { settings, matrix } = store.state;
    const finished = task.run(async (signal) => {
      const request = { settings, matrix: matrix.fields, homes: await gather(signal) };
      for await (const message of stream("knowledge/fit", request, signal)) {
        if (message.kind === "progress") status.say(`Walking through the maps, with ${message.left} walks to go…`);
        else {
          adopt("Fitted", message.fields, "errors");
          status.say(`${message.text} Undo goes back.`, "plain");
        }
      }
    });
    button(page, "halt-fit").hidden = false;
    await finished;
    button(page, "halt-fit").hidden = !task.running;
  }

  /** @param {File[]} files @param {AbortSignal} signal */
  async function homesIn(files, signal) {
    const homes = [];
    for (const file of files) {
      status.say(`Reading ${file.name}…`);
      homes.push(...(await ask("knowledge/home", {}, signal, [file])).homes);
    }
    return homes;
  }

  async function theMapInUse() {
    const { cellM, truth, opaque } = store.state.map.sheet;
    if (!truth) throw new Refusal("The map in use is not a whole home, so nothing says what lies past its frontiers.");
    return [{ cellM, truth, opaque }];
  }

  chooser.onchange = () => {
    const files = [...(chooser.files ?? [])];
    chooser.value = "";
    if (files.length) fit((signal) => homesIn(files, signal));
  };
  onClicks(page, {
    "fit-files": () => chooser.click(),
    "fit-home": () => fit(theMapInUse),
    "halt-fit": () => {
      task.stop();
      status.clear();
    },
  });
}
