// Work that needs the server. It can be stopped, and it tries again for as long as the server is out of reach.

/** @import { Status } from "./status.js" */
/** @import { FileMessage } from "./messages.d.ts" */
/** @import { State } from "./shapes.d.ts" */
import { Disconnected, download, Refusal } from "./calls.js";
import { store } from "./state.js";
import { Store } from "./store.js";

const RETRY_MS = 1000;

/** How many tasks are at work, and how many of those cannot reach the server. */
export const activity = new Store({ working: 0, waiting: 0 });

/** @param {"working" | "waiting"} key @param {number} by */
const count = (key, by) => activity.set({ [key]: activity.state[key] + by });

/** @typedef {(signal: AbortSignal) => Promise<void>} Work */

/** @param {Work} work @param {AbortSignal} signal */
async function persist(work, signal) {
  for (;;) {
    try {
      signal.throwIfAborted();
      return await work(signal);
    } catch (error) {
      if (!(error instanceof Disconnected)) throw error;
    }
    count("waiting", 1);
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    count("waiting", -1);
  }
}

/** One piece of work at a time: a new one stops the last. */
export class Task {
  /** @type {AbortController | null} */
  #current = null;
  /** Whether the latest work ran to its end. */
  finished = Promise.resolve(true);

  /** @param {(refusal: Refusal) => void} refused */
  constructor(refused) {
    this.refused = refused;
  }

  get running() {
    return Boolean(this.#current);
  }

  /** `work` may be begun more than once, and must check `signal` before it changes anything. @param {Work} work */
  run(work) {
    this.stop();
    this.#current = new AbortController();
    this.finished = this.#see(work, this.#current.signal);
    return this.finished;
  }

  stop() {
    this.#current?.abort();
    this.#current = null;
  }

  /** @param {Work} work @param {AbortSignal} signal */
  async #see(work, signal) {
    count("working", 1);
    try {
      await persist(work, signal);
      return true;
    } catch (error) {
      if (error instanceof Refusal && !signal.aborted) this.refused(error);
      else if (error !== signal.reason && !(error instanceof Refusal)) reportError(error);
      return false;
    } finally {
      if (this.#current?.signal === signal) this.#current = null;
      count("working", -1);
    }
  }
}

/** @param {Status} status @param {(signal: AbortSignal) => Promise<FileMessage>} write */
export function save(status, write) {
  status.say("Saving…");
  new Task(status.refuse).run(async (signal) => {
    download(await write(signal));
    status.clear();
  });
}

/**
 * Do a job for as long as the store says that it is running. So Stop, Undo, a new map and a reload need only set the store.
 * @template {"run" | "comparison" | "sweep"} K
 * @param {K} key @param {Status} status
 * @param {(job: NonNullable<State[K]>) => boolean} isEmpty whether it has nothing to show
 * @param {(job: NonNullable<State[K]>, amend: (fields: Partial<NonNullable<State[K]>>) => void, signal: AbortSignal) => Promise<void>} work
 * @returns {() => void} its Stop
 */
export function follow(key, status, isEmpty, work) {
  const job = () => /** @type {NonNullable<State[K]>} */ (store.state[key]);
  /** @param {"stopped" | "done"} how */
  const end = (how) => store.set({ [key]: isEmpty(job()) ? job().before : { ...job(), status: how } });
  const task = new Task((refusal) => {
    end("stopped");
    status.refuse(refusal);
  });
  let following = "";
  store.watch([key], () => {
    const wanted = store.state[key]?.status === "running" ? job().id : "";
    if (wanted === following) return;
    following = wanted;
    if (!wanted) return task.stop();
    task.run(async (signal) => {
      /** @param {Partial<NonNullable<State[K]>>} fields */
      const amend = (fields) => {
        signal.throwIfAborted();
        store.set({ [key]: { ...job(), ...fields } });
      };
      await work(job(), amend, signal);
      signal.throwIfAborted();
      end("done");
    });
  });
  return () => following && end("stopped");
}

/**
 * What a new job replaces, in a form that can come back.
 * @template {NonNullable<State["run" | "comparison" | "sweep"]>} J
 * @param {J | null} job @param {(job: J) => boolean} isEmpty
 * @returns {J | null}
 */
export function replaced(job, isEmpty) {
  if (!job || isEmpty(job)) return /** @type {J | null} */ (job?.before ?? null);
  return { ...job, before: null, status: job.status === "running" ? "stopped" : job.status };
}
