// The form that extracts a matrix from a language model. It can start only once its requests have been counted.

/** @import { Status } from "../shared/status.js" */
import { download, stream } from "../shared/calls.js";
import { button, find, findAll, onClicks } from "../shared/dom.js";
import { store } from "../shared/state.js";
import { Task } from "../shared/tasks.js";
import { secret } from "../shared/words.js";
import { adopt } from "./matrix.js";

export class ExtractionForm {
  /** @param {HTMLFormElement} form @param {Status} status */
  constructor(form, status) {
    this.form = form;
    this.status = status;
    this.progress = find(form, "p", "[data-progress]");
    this.task = new Task((refusal) => {
      this.#enter("idle", "");
      status.refuse(refusal);
    });
    for (const input of findAll(form, "input")) {
      const kept = store.state.llm[input.name];
      if (kept !== undefined) Object.assign(input, input.type === "checkbox" ? { checked: kept } : { value: kept });
    }
    form.oninput = () => {
      const { key, ...llm } = this.#values;
      secret.key = `${key}`;
      store.set({ llm });
      this.#halt("");
    };
    form.onsubmit = (event) => {
      event.preventDefault();
      this.#run(false);
    };
    onClicks(form, {
      extract: () => this.#run(true),
      halt: () => this.#halt("Stopped. The answers so far are kept, and will not be asked for again."),
    });
    this.#enter("idle", "");
  }

  get #values() {
    const entries = findAll(this.form, "input").map(({ name, type, value, checked }) => [
      name,
      type === "checkbox" ? checked : type === "number" ? Number(value) : value,
    ]);
    return /** @type {Record<string, string | number | boolean>} */ (Object.fromEntries(entries));
  }

  /** @param {"idle" | "counted" | "asking"} stage @param {string} text */
  #enter(stage, text) {
    const { form } = this;
    [form.dataset.state, this.progress.textContent] = [stage, text];
    find(form, "progress").hidden = stage === "idle";
    for (const control of [button(form, "count"), ...findAll(form, "input")]) control.disabled = stage === "asking";
    button(form, "extract").disabled = stage !== "counted";
    button(form, "halt").disabled = stage !== "asking";
  }

  /** @param {string} text */
  #halt(text) {
    this.task.stop();
    this.#enter("idle", text);
  }

  /** @param {boolean} ask whether to send the requests, or only count them */
  #run(ask) {
    const form = this.#values;
    this.status.clear();
    this.#enter(ask ? "asking" : "idle", ask ? "Waiting for the model…" : "Counting…");
    this.task.run(async (signal) => {
      for await (const message of stream("knowledge/extract", { form, ask }, signal)) {
        if (message.kind === "progress") this.#showProgress(message, ask);
        else {
          this.#enter(
            "idle",
            message.kind === "file"
              ? `These classes are not the checkpoint's, so the matrix was saved as ${message.name}.`
              : "",
          );
          if (message.kind === "file") download(message);
          else adopt(message.name, message.fields);
        }
      }
    });
  }

  /** @param {{total: number, left: number}} count @param {boolean} ask */
  #showProgress({ total, left }, ask) {
    Object.assign(find(this.form, "progress"), { max: total, value: total - left });
    const now = ask ? `Waiting for the model, with ${left} requests to go.` : `${left} requests to send.`;
    this.#enter(
      ask ? "asking" : "counted",
      `${now} ${total - left} of ${total} answers are kept, and will not be asked for again.`,
    );
  }
}
