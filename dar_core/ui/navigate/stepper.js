// Fetches the steps of the live episode. If the server has lost it, the server is told how to get back to where it was.

/** @import { Status } from "../shared/status.js" */
/** @import { Action, Episode } from "./types.d.ts" */
import { ask, post } from "../shared/calls.js";
import { newId, store } from "../shared/state.js";
import { Task } from "../shared/tasks.js";
import { extended, lanesOf, lengthOf, withdrawEmpty } from "./episode.js";

export class Stepper {
  /** The server's name for the episode that it holds. */
  #name = "";
  #followed = "";
  /** @type {Promise<unknown>} */
  #ending = Promise.resolve();

  /** @param {Status} status */
  constructor(status) {
    this.status = status;
    this.task = new Task((refusal) => {
      withdrawEmpty();
      status.refuse(refusal);
    });
    store.watch(["episode"], ({ episode }) => {
      const wanted = episode?.status === "live" ? episode.id : "";
      if (wanted === this.#followed) return;
      this.#followed = wanted;
      this.task.stop();
      this.#end();
      if (wanted && !lengthOf(episode)) this.pull(1);
    });
    addEventListener("pagehide", () => this.#end());
  }

  /** Up to `steps` more, or the one that `action` leads to. @param {number} steps @param {Action | null} action */
  pull(steps, action = null) {
    return this.task.run(async (signal) => {
      for (let { episode } = store.state; episode?.status === "live"; { episode } = store.state) {
        const request = { name: this.#name, length: lengthOf(episode), steps, action };
        const reply = this.#name ? await ask("navigate/advance", request, signal) : null;
        if (reply?.kind === "steps")
          return store.set({ episode: { ...extended(episode, reply.lanes, action), notes: reply.notes } });
        await this.#begin(episode, signal);
      }
    });
  }

  /** @param {Episode} episode @param {AbortSignal} signal */
  async #begin(episode, signal) {
    const { inputs, driven } = episode;
    if (!inputs) throw new Error("A replay cannot be live.");
    const length = lengthOf(episode);
    const poses = length ? lanesOf(episode).map(({ shots }) => shots[shots.length - 1].pose) : [];
    if (length) this.status.say(`Catching up with step ${length - 1}…`);
    await this.#end();
    signal.throwIfAborted();
    this.#name = newId();
    try {
      const { recording } = await ask("navigate/begin", { name: this.#name, inputs, length, driven, poses }, signal);
      if (!length) store.amend("episode", { recording });
    } finally {
      if (length) this.status.clear();
    }
  }

  /** Let the server's copy go. If this is not heard, it goes once it has been idle for a while. */
  #end() {
    if (this.#name)
      this.#ending = post("navigate/end", { name: this.#name }, [], { keepalive: true })
        .response.then((response) => response.text())
        .catch(() => {});
    this.#name = "";
    return this.#ending;
  }
}
