// A status line. It describes the state, unless there is a notice, and a notice lasts only until its cause may have gone.

/** @import { Key, State } from "./shapes.d.ts" */
import { store } from "./state.js";

/** @typedef {[text: string, tone?: "quiet" | "plain" | "good" | "problem"]} Line */

export class Status {
  /** @type {Line | null} */
  #notice = null;

  /** @param {HTMLElement} element @param {(state: State) => Line} describe @param {{shows: Key[], causes: Key[]}} keys */
  constructor(element, describe, { shows, causes }) {
    this.element = element;
    this.describe = describe;
    store.watch(causes, () => this.clear());
    store.watch(shows, () => this.#show());
  }

  /** @param {Line} line */
  say(...line) {
    this.#notice = line;
    this.#show();
  }

  /** @param {Error} refusal */
  refuse = (refusal) => this.say(refusal.message, "problem");

  clear() {
    this.#notice = null;
    this.#show();
  }

  /** Whether every number and target on show in `root` is allowed. If not, it says which, and why. @param {HTMLElement} root */
  accepts(root) {
    const wrong = [...root.querySelectorAll("input")].find(
      (input) =>
        (input.type === "number" || input.validity.customError) && input.offsetParent && input.matches(":invalid"),
    );
    if (!wrong) return true;
    const [low, high] = [wrong.min, wrong.max].map((limit) => Number(limit).toLocaleString("en-GB"));
    const range = `${wrong.ariaLabel} must be a ${wrong.step === "1" ? "whole " : ""}number from ${low} to ${high}.`;
    this.say(wrong.validity.customError ? wrong.validationMessage : range, "problem");
    return false;
  }

  #show() {
    const [text, tone = "quiet"] = this.#notice ?? this.describe(store.state);
    if (this.element.textContent !== text) this.element.textContent = text;
    this.element.dataset.tone = tone;
  }
}
