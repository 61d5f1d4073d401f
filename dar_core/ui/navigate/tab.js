// The Navigate tab: a home, and an episode in it with a lane for each policy.

/** @import { Cell, Grid } from "../shared/messages.d.ts" */
import { ask } from "../shared/calls.js";
import { DAR, labelOf, OUTSIDE, UNKNOWN, WALL } from "../shared/constants.js";
import {
  bindChoice,
  bindField,
  bindHistory,
  bindLayers,
  button,
  find,
  findAll,
  onClicks,
  saveMenu,
} from "../shared/dom.js";
import { offerFigures, panelOf } from "../shared/figures.js";
import { boxOf, covering, mapped, union, widened } from "../shared/grid.js";
import { loadMap, store } from "../shared/state.js";
import { Status } from "../shared/status.js";
import { save } from "../shared/tasks.js";
import { Viewport } from "../shared/viewport.js";
import {
  AT_REST,
  credited,
  describe,
  episodeInputs,
  homeHistory,
  isStale,
  lanesOf,
  lengthOf,
  newEpisode,
  phaseOf,
  titleOf,
  withdrawEmpty,
} from "./episode.js";
import { showScores } from "./facts.js";
import { Homes } from "./homes.js";
import { LaneView, scaleOf } from "./lane.js";
import { mountOptions } from "./options.js";
import { Playback } from "./playback.js";
import { mountResults } from "./results.js";
import { Stepper } from "./stepper.js";

const MARGIN_CELLS = 14;

/** Fit each new home. An episode with no known home is followed as its map grows. @param {Viewport} viewport */
function keepInView(viewport) {
  let fitted = "";
  store.watch(["home", "episode"], ({ home, episode }) => {
    const whole = episode?.recording ? episode.recording.home : home?.whole;
    const maps = lanesOf(episode).flatMap(({ shots }) => shots.slice(-1).map(({ map }) => boxOf(map)));
    const box = whole
      ? { top: 0, left: 0, bottom: whole.truth.height * scaleOf(whole), right: whole.truth.width * scaleOf(whole) }
      : union(maps);
    const scene = whole ? JSON.stringify(box) : (episode?.id ?? "");
    if (!box) return;
    if (scene !== fitted || (!whole && !viewport.steered))
      viewport.fit(widened(box, MARGIN_CELLS), DAR.navigate.mapCellM);
    fitted = scene;
  });
}

/** A thing that was sought has a label after the classes, and is plain furniture elsewhere. @param {Grid} grid */
const inClasses = (grid) => mapped(grid, (label) => (label === DAR.classes.length ? WALL : label));

/** Carry the step on show to the Imagine tab, with its target and settings. @param {LaneView} lane */
function openInImagine({ shown }) {
  const { episode } = store.state;
  if (!shown || !episode?.recording) return;
  const { step, map, imagining } = shown;
  const home = shown.home && scaleOf(shown.home) === 1 ? shown.home : null;
  const seen = covering(inClasses(map), home && boxOf(home.truth), UNKNOWN);
  const sheet = {
    cellM: DAR.navigate.mapCellM,
    frame: null,
    position: /** @type {Cell} */ (step.pose.slice(0, 2).map(Math.floor)),
    seen,
    truth: home && covering(inClasses(home.truth), boxOf(seen), OUTSIDE),
    opaque: home && covering(home.opaque, boxOf(seen), 1),
  };
  const settings = { ...DAR.imagine.presets[0].settings, ...imagining?.from.settings, finish: true };
  store.amend("playback", { playing: false });
  loadMap(sheet, `${episode.name}, step ${step.step}`, { target: episode.recording.target, settings });
  store.set({ tab: "imagine" });
}

function stop() {
  withdrawEmpty();
  if (store.state.episode?.status === "live") store.amend("episode", { status: "stopped" });
}

/** @param {HTMLElement} root */
function showState(root) {
  store.watch(["episode", "playback"], (state) => {
    const { episode, playback } = state;
    showScores(find(root, "div", ".dar-scores"), state);
    const isReplay = Boolean(episode && !episode.inputs);
    Object.assign(root.dataset, { state: phaseOf(state), lanes: Math.max(lanesOf(episode).length, 1) });
    for (const each of findAll(root, "button", "[data-needs-episode]")) each.disabled = !lengthOf(episode);
    button(root, "home").textContent = isReplay ? "Close replay" : "New start";
    button(root, "start").disabled = isReplay;
    button(root, "stop").disabled = episode?.status !== "live" && !playback.playing;
    find(root, "input", "[data-layer=truth]").disabled = Boolean(episode?.recording && !episode.recording.home);
  });
  store.watch(["episode", "home", "episodeOptions", "matrix"], (state) => {
    find(root, "span", ".dar-stale").hidden = !isStale(state);
  });
}

/** @param {HTMLElement} root */
export function mount(root) {
  const status = new Status(find(root, "p", ".dar-status"), describe, {
    shows: ["episode", "playback"],
    causes: ["home", "episodeOptions", "homeHistory"],
  });
  const [viewport, homes, first] = [new Viewport(), new Homes(root, status), find(root, "div", ".dar-lane")];
  first.after(first.cloneNode(true)); // for a rival
  const lanes = findAll(root, "div", ".dar-lane").map((lane, index) => new LaneView(lane, viewport, index));

  /** @param {boolean} driving */
  async function start(driving) {
    const loaded = !homes.task.running || (await homes.task.finished);
    const { home } = store.state;
    if (!loaded || !home || !status.accepts(root)) return;
    homeHistory.commit({
      episode: newEpisode(home.name, episodeInputs(home, store.state)),
      playback: { at: 0, playing: !driving, driving },
    });
    store.amend("navigateView", { table: false });
  }

  new Playback(root, new Stepper(status), start);
  mountOptions(find(root, "aside"));
  mountResults(root, (benchmark, row) => homes.watchRow(benchmark, row));
  bindHistory(root, homeHistory);
  bindLayers(root, "navigateView");
  bindChoice(root, "navigateView", "camera");
  bindField(find(root, "select", "[data-speed]"), "navigateView", "speed");
  onClicks(root, {
    start: () => start(false),
    stop,
    home: () => homeHistory.commit({ episode: null, playback: AT_REST }),
    imagine: () => openInImagine(lanes[0]),
  });
  saveMenu(root, (name) => {
    const recording = store.state.episode && credited(store.state.episode);
    if (!recording) return;
    if (name !== "figure")
      return save(status, (signal) => ask("navigate/save", { recording, video: name === "video" }, signal));
    const panels = () => recording.lanes.map(({ policy }, index) => panelOf(lanes[index].pane, titleOf(policy)));
    offerFigures(status, { "As on screen": panels }, "", labelOf(recording.target) < 0 ? recording.target : null);
  });
  showState(root);
  keepInView(viewport);
}
