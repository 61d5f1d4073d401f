// Every way that a home, a recording or a benchmark's results arrive. The latest asked for wins.

/** @import { Status } from "../shared/status.js" */
/** @import { Benchmark, BenchmarkRow, Home, HomeMessage, ReplayMessage } from "./types.d.ts" */
import { ask } from "../shared/calls.js";
import { DAR, exampleTitle } from "../shared/constants.js";
import { askLayout, bindExamples, fileChooser, find, onClicks } from "../shared/dom.js";
import { unpack } from "../shared/packing.js";
import { newId, shippedMatrix, store } from "../shared/state.js";
import { Task } from "../shared/tasks.js";
import { AT_REST, episodeInputs, homeHistory, newEpisode } from "./episode.js";

/** @type {(message: HomeMessage, name: string, signal: AbortSignal) => Promise<Home>} */
async function homeOf(message, fallbackName, signal) {
  const { whole, targets, target, start, name = fallbackName, text = "" } = await unpack(message);
  signal.throwIfAborted();
  return { whole, targets, target, start, name, text, headingDeg: 0 };
}

/** @param {boolean} table */
const showTable = (table) => store.amend("navigateView", { table });

/** @param {Home} home */
function enter(home) {
  homeHistory.commit({ home, episode: null, playback: AT_REST });
  showTable(false);
}

/** @param {ReplayMessage} message */
function replay({ name, recording }) {
  const playback = { ...AT_REST, playing: true };
  homeHistory.commit({
    episode: { id: newId(), name, status: "ended", inputs: null, recording, driven: {}, notes: [] },
    playback,
  });
  showTable(false);
}

export class Homes {
  /** @type {File[]} */
  #files = [];

  /** @param {HTMLElement} root @param {Status} status */
  constructor(root, status) {
    this.root = root;
    this.status = status;
    this.showName = bindExamples(
      find(root, "select", "[data-examples]"),
      ["home", "episode"],
      ({ home, episode }) =>
        episode?.inputs?.simulator === "episodes"
          ? `Habitat episode ${episode.inputs.number}`
          : (episode?.name ?? home?.name ?? ""),
      (name) =>
        this.#load(async (signal) =>
          enter(await homeOf(await ask("navigate/example", { name }, signal), exampleTitle(name), signal)),
        ),
    );
    this.task = new Task((refusal) => {
      this.showName();
      status.refuse(refusal);
      askLayout(root, refusal.choices, (layout) => this.#open(this.#files, layout));
    });
    fileChooser(root, (files) => this.#open(files, null));
    onClicks(root, {
      random: () =>
        this.#load(async (signal) =>
          enter(await homeOf(await ask("navigate/generate", {}, signal), "Random home", signal)),
        ),
      painted: () => this.#fromImagine(),
      recorded: () => this.#load(async (signal) => replay(await ask("navigate/habitat_replay", {}, signal))),
    });
    if (!store.state.home) this.#first();
  }

  /** Run a benchmark's episode again, with the matrix that the app was started with. @param {Benchmark} benchmark @param {BenchmarkRow} row */
  watchRow({ homes, conditions }, row) {
    this.#load(async (signal) => {
      const message = await ask("navigate/row", { row, home: homes[row.home] ?? null, conditions }, signal);
      const home = { ...(await homeOf(message, row.home, signal)), headingDeg: row.heading_deg };
      const simulator = conditions.simulator === "built-in" ? "built-in" : "habitat";
      const episodeOptions = {
        policy: row.policy,
        rival: "",
        simulator,
        number: 0,
        seed: row.seed,
        faults: conditions.faults,
      };
      const episode = newEpisode(
        home.name,
        episodeInputs(home, { ...store.state, episodeOptions, matrix: shippedMatrix() }),
      );
      homeHistory.commit({ home, episodeOptions, episode, playback: { ...AT_REST, playing: true } });
      showTable(false);
    });
  }

  /** @param {import("../shared/tasks.js").Work} work */
  #load(work) {
    askLayout(this.root);
    this.status.clear();
    this.task.run(work);
  }

  #first() {
    const [name] = DAR.examples;
    new Task(this.status.refuse).run(async (signal) => {
      const home = await homeOf(await ask("navigate/example", { name }, signal), exampleTitle(name), signal);
      if (!store.state.home) store.set({ home });
    });
  }

  #fromImagine() {
    const { map, target } = store.state;
    this.#load(async (signal) =>
      enter(
        await homeOf(
          await ask("navigate/painting", { sheet: map.sheet, target }, signal),
          `${map.name}, from Imagine`,
          signal,
        ),
      ),
    );
  }

  /** @param {File[]} files @param {string | null} layout */
  #open(files, layout) {
    this.#files = files;
    this.#load(async (signal) => {
      const message = await ask("navigate/open", { layout }, signal, files);
      if (message.kind === "home") return enter(await homeOf(message, "", signal));
      if (message.kind === "replay") return replay(message);
      store.set({ benchmark: message.results });
      showTable(true);
      this.status.say(
        `${message.name} has ${message.results.rows.length} episodes. Choose one to run it again and watch.`,
      );
    });
  }
}
