// Which step is on show: playing, scrubbing, and driving by hand. Steps are fetched a few ahead of it.

/** @import { Stepper } from "./stepper.js" */
/** @import { Action } from "./types.d.ts" */
import { button, find, findAll, onKey, press } from "../shared/dom.js";
import { PlayerControls } from "../shared/player.js";
import { store } from "../shared/state.js";
import { canDrive, homeHistory, lengthOf, rewound } from "./episode.js";
import { chart, explainTimeline } from "./timeline.js";

/** @type {Record<string, Action>} */
const KEYS = {
  arrowup: "forward",
  w: "forward",
  arrowleft: "left",
  a: "left",
  arrowright: "right",
  d: "right",
  enter: "stop",
};

const lastStep = () => Math.max(lengthOf(store.state.episode) - 1, 0);
const isLive = () => store.state.episode?.status === "live";

export class Playback {
  chart = chart;
  #timer = 0;
  #speed = 0;
  #orders = Promise.resolve();

  /** @param {HTMLElement} root @param {Stepper} stepper @param {(driving: boolean) => void} start */
  constructor(root, stepper, start) {
    this.root = root;
    this.stepper = stepper;
    this.controls = new PlayerControls(find(root, "div", ".dar-player"), this);
    explainTimeline(find(root, "div", ".dar-episode-key"), this.controls.slider);
    button(root, "drive").onclick = () => {
      const { episode, playback } = store.state;
      if (episode) store.amend("playback", { driving: !playback.driving, playing: playback.driving });
      else start(true);
      if (store.state.playback.driving) find(root, "canvas", "[data-use]").focus({ preventScroll: true });
    };
    for (const each of findAll(root, "button", "[data-action]")) {
      each.onclick = () => this.#order(/** @type {Action} */ (each.dataset.action));
      each.onmousedown = (event) => event.preventDefault(); // with the focus, it would take Enter
    }
    onKey(root, (event) => this.#key(event));
    store.watch(["episode", "playback", "navigateView"], () => this.#refresh());
  }

  toggle() {
    const { playing, at } = store.state.playback;
    store.set({
      playback: { playing: !playing, driving: false, at: !playing && !isLive() && at >= lastStep() ? 0 : at },
    });
  }

  /** @param {number} by */
  step(by) {
    const at = store.state.playback.at + by;
    this.scrub(at);
    if (at > lastStep() && isLive()) this.#order(null);
  }

  /** @param {number} at */
  scrub(at) {
    store.amend("playback", { playing: false, at: Math.max(Math.min(at, lastStep()), 0) });
  }

  #tick() {
    const { playback, navigateView } = store.state;
    const at = Math.min(playback.at + 1, lastStep());
    const playing = isLive() || at < lastStep();
    if (at !== playback.at || !playing) store.amend("playback", { at, playing });
    const wanted = Math.ceil(navigateView.speed / 2) - (lastStep() - at);
    if (isLive() && wanted > 0 && !this.stepper.task.running) this.stepper.pull(wanted);
  }

  /** One step on from the step on show, by the agent or as `action` says. @param {Action | null} action */
  #order(action) {
    const inputs = store.state.episode?.inputs;
    this.#orders = this.#orders.then(async () => {
      while (this.stepper.task.running) await this.stepper.task.finished;
      const { episode, playback } = store.state;
      if (!episode || episode.inputs !== inputs || (action && !playback.driving)) return;
      if (action && (playback.at < lastStep() || !isLive()))
        homeHistory.commit({ episode: rewound(episode, playback.at), playback });
      if (store.state.playback.at >= lastStep() && !(await this.stepper.pull(1, action))) return;
      if (store.state.episode?.inputs === inputs)
        store.amend("playback", { at: Math.min(playback.at + 1, lastStep()) });
    });
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    const action = KEYS[event.key.toLowerCase()];
    const taken = /** @type {Element} */ (event.target).matches(
      action === "stop" ? "button, summary, select" : "select, input, [role=tab]",
    );
    if (!action || taken || !store.state.playback.driving || event.ctrlKey || event.metaKey || event.altKey)
      return false;
    if (!(event.repeat && this.stepper.task.running)) this.#order(action);
    return true;
  }

  #refresh() {
    const { episode, playback, navigateView } = store.state;
    const drivable = canDrive(episode, playback.at);
    if (playback.driving && !drivable) return store.amend("playback", { driving: false, playing: isLive() });
    const drive = Object.assign(button(this.root, "drive"), {
      disabled: !drivable,
      textContent: playback.driving ? "Hand back" : "Drive",
    });
    press(drive, playback.driving);
    const pad = find(this.root, "div", ".dar-pad");
    const appears = pad.hidden && playback.driving;
    pad.hidden = !playback.driving;
    if (appears) pad.scrollIntoView({ block: "nearest" });
    this.controls.show({ value: playback.at, length: lengthOf(episode), playing: playback.playing });
    const speed = playback.playing ? navigateView.speed : 0;
    if (speed === this.#speed) return;
    clearInterval(this.#timer);
    [this.#speed, this.#timer] = [speed, speed && window.setInterval(() => this.#tick(), 1000 / speed)];
  }
}
