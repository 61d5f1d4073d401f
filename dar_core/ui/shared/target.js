// The box for a target, which takes any word. It suggests as you type, and never puts one word for another unasked.

/** @import { Key, State } from "./shapes.d.ts" */
import { OBJECTS } from "./constants.js";
import { make } from "./dom.js";
import { newId, store } from "./state.js";
import { Task } from "./tasks.js";
import { knownNames, resolveWord, scoreWord } from "./words.js";

const MOST_MATCHES = 8;
const EXAMPLES = ["bathtub", "keys", "somewhere to sit"];

/** Those that begin with the text come first, and then the shortest. @param {string[]} names @param {string} text */
export function matching(names, text) {
  const typed = text
    .trim()
    .toLowerCase()
    .replace(/^(my|an?|the) /, "");
  const rank = (/** @type {string} */ name) => (name.startsWith(typed) ? 0 : name.includes(` ${typed}`) ? 1 : 2);
  return names
    .filter((name) => name.includes(typed))
    .sort((a, b) => rank(a) - rank(b) || a.length - b.length)
    .slice(0, MOST_MATCHES);
}

class TargetBox {
  #list = make("div", { className: "dar-suggestions", role: "listbox", popover: "manual", id: `dar-${newId()}` });
  #active = -1;
  #task = new Task(({ message }) => this.#refuse(message, []));

  /** @param {HTMLInputElement} input @param {() => string} current @param {(name: string) => void} write @param {() => string[]} suggested */
  constructor(input, current, write, suggested) {
    this.input = input;
    this.current = current;
    this.write = write;
    this.suggested = suggested;
    Object.assign(input, { role: "combobox", ariaExpanded: "false", ariaAutoComplete: "list", autocomplete: "off" });
    Object.assign(input, { placeholder: "any word", spellcheck: false, maxLength: 100, autocapitalize: "none" });
    input.setAttribute("aria-controls", this.#list.id);
    input.closest(".dar-tab")?.append(this.#list);
    this.#list.onpointerdown = (event) => event.preventDefault(); // the box keeps the focus
    input.onfocus = () => input.select();
    input.onclick = () => this.#suggest();
    input.oninput = () => {
      this.#task.stop();
      input.setCustomValidity("");
      this.#suggest();
    };
    input.onkeydown = (event) => this.#key(event);
    input.onblur = () => (input.validity.valid ? this.#enter() : this.#close());
    document.addEventListener("pointerdown", ({ target }) => {
      if (target !== input && !this.#list.contains(/** @type {Node} */ (target))) this.#close();
    });
  }

  /** Show the target in use. */
  reset() {
    this.#task.stop();
    this.input.value = this.current();
    this.input.setCustomValidity("");
    this.#close();
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    const options = [...this.#list.querySelectorAll("div")];
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Escape") this.reset();
    else if (event.key === "Enter") this.#active < 0 ? this.#enter() : options[this.#active].click();
    else if (by && !options.length) this.#suggest();
    else if (by) {
      this.#active = (Math.max(this.#active, Math.min(by, 0) ? 0 : -1) + by + options.length) % options.length;
      for (const [index, option] of options.entries()) option.ariaSelected = `${index === this.#active}`;
      this.input.setAttribute("aria-activedescendant", options[this.#active].id);
      options[this.#active].scrollIntoView({ block: "nearest" });
    } else return;
    event.preventDefault();
  }

  #suggest() {
    const text = this.input.value.trim();
    if (!this.input.validity.valid) this.#enter();
    else if (!text || text === this.current())
      this.#open(["Type any word, or choose:", ...this.#options(this.suggested())]);
    else this.#open(this.#options(matching(knownNames(store.state), text)));
  }

  /** @param {string[]} names */
  #options(names) {
    return names.map((name) => make("div", { onclick: () => this.#enter(name) }, name));
  }

  #enter(text = this.input.value.trim()) {
    if (!text || text === this.current()) return this.reset();
    this.input.value = text;
    if (OBJECTS.includes(text) || this.suggested().includes(text)) return this.#take(text);
    this.input.setCustomValidity(`“${text}” is still being looked up.`);
    this.#open(["Looking it up…"]);
    this.#task.run(async (signal) => {
      const { name, closest } = await resolveWord(text, signal);
      signal.throwIfAborted();
      if (name) this.#take(name);
      else this.#refuse(`Nothing is known of “${text}”.`, closest);
    });
  }

  /** @param {string} name */
  #take(name) {
    if (name !== this.current()) this.write(name);
    this.reset();
  }

  /** @param {string} why @param {string[]} closest */
  #refuse(why, closest) {
    const text = this.input.value;
    const onclick = () => {
      this.reset();
      scoreWord(text);
    };
    this.input.setCustomValidity(`${why} Choose another target, or score it in Knowledge.`);
    this.#open([
      why + (closest.length ? " The closest words:" : ""),
      ...this.#options(closest),
      make("div", { className: "dar-score-word", onclick }, "Score it in Knowledge…"),
    ]);
  }

  /** @param {(HTMLElement | string)[]} lines options, and remarks */
  #open(lines) {
    this.#close();
    if (!lines.length || !this.input.offsetParent) return;
    const { left, bottom } = this.input.getBoundingClientRect();
    for (const [index, line] of lines.entries()) {
      const id = `${this.#list.id}-${index}`;
      this.#list.append(
        typeof line === "string" ? make("p", { role: "status" }, line) : Object.assign(line, { role: "option", id }),
      );
    }
    this.#list.showPopover();
    this.#list.style.left = `${scrollX + Math.min(left, innerWidth - this.#list.offsetWidth - 8)}px`;
    this.#list.style.top = `${scrollY + bottom + 4}px`;
    this.input.ariaExpanded = "true";
  }

  #close() {
    this.#list.togglePopover(false);
    this.#list.replaceChildren();
    this.#active = -1;
    this.input.ariaExpanded = "false";
    this.input.removeAttribute("aria-activedescendant");
  }
}

/**
 * Make a text field a target's box. `write` gets known words only; while it holds another, `Status.accepts` refuses.
 * @param {HTMLInputElement} input @param {Key[]} keys @param {(state: State) => string} read
 * @param {(name: string) => void} write @param {(state: State) => string[]} suggested before anything is typed
 */
export function bindTarget(input, keys, read, write, suggested = () => [...OBJECTS, ...EXAMPLES]) {
  const box = new TargetBox(
    input,
    () => read(store.state),
    write,
    () => suggested(store.state),
  );
  /** @type {string | undefined} */
  let shown;
  store.watch(keys, (state) => {
    if (shown !== read(state)) box.reset();
    shown = read(state);
  });
}
