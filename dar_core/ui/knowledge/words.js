// The Words page: one word's row, to read, to score, or to ask a language model for.

/** @import { WordFields } from "../shared/messages.d.ts" */
/** @import { State } from "../shared/shapes.d.ts" */
/** @import { Status } from "../shared/status.js" */
/** @import { LookedUp } from "./types.d.ts" */
import { DAR, OBJECTS } from "../shared/constants.js";
import { button, find, make, onClicks } from "../shared/dom.js";
import { store } from "../shared/state.js";
import { Task } from "../shared/tasks.js";
import { keepWord, knownNames, lookUp } from "../shared/words.js";
import { chip } from "./workings.js";

const RELATIONS = /** @type {const} */ (["near", "is"]);
/** @type {WordFields} */
const BLANK = { is: {}, near: {}, within_m: 1, also: [], source: "" };

/** @param {State} state */
export const wordOnShow = ({ knowledgeView, target }) =>
  knowledgeView.word || (OBJECTS.includes(target) ? "towel" : target);

/** @param {string} word */
const open = (word) => store.amend("knowledgeView", { word });

/** @param {string} word */
const link = (word) => make("button", { type: "button", onclick: () => open(word) }, word);

export class WordsPage {
  /** @type {LookedUp | null} */
  #shown = null;
  /** What `#shown` is the answer to. */
  #asked = "";

  /** @param {HTMLElement} page @param {Status} status */
  constructor(page, status) {
    this.page = page;
    this.input = find(page, "input", "[data-word]");
    this.within = find(page, "input", "[data-within]");
    this.task = new Task((refusal) => {
      this.#draw();
      status.refuse(refusal);
    });
    this.input.maxLength = DAR.knowledge.longestWord;
    this.input.onchange = () => this.input.value.trim() && open(this.input.value);
    [this.within.min, this.within.max] = DAR.knowledge.limits.within_m.map(String);
    this.within.oninput = () => this.#edit("within", { within_m: this.within.valueAsNumber });
    this.sliders = OBJECTS.map((name) => RELATIONS.map((relation) => this.#slider(name, relation)));
    find(page, "tbody").replaceChildren(
      ...OBJECTS.map((name, index) =>
        make(
          "tr",
          {},
          make("td", {}, chip(name)),
          ...this.sliders[index].map((slider) => make("td", {}, make("div", {}, slider, make("output")))),
        ),
      ),
    );
    onClicks(page, {
      search: () => this.#shown && store.set({ target: this.#shown.name, tab: "imagine" }),
      consult: () => this.#consult(status),
      forget: () => keepWord(this.#shown?.name ?? "", null),
    });
    store.watch(["tab", "knowledgeView", "matrix", "target"], () => this.#follow());
  }

  /** @param {string} name @param {"is" | "near"} relation */
  #slider(name, relation) {
    const ariaLabel = `${relation === "is" ? "Is a" : "Stands near a"} ${name}`;
    const slider = make("input", { type: "range", min: "0", max: "1", step: "0.05", ariaLabel });
    slider.oninput = () => {
      const scores = { ...this.#shown?.row?.[relation], [name]: slider.valueAsNumber };
      this.#edit(ariaLabel, { [relation]: Object.fromEntries(Object.entries(scores).filter(([, score]) => score)) });
    };
    return slider;
  }

  /** @param {string} what @param {Partial<WordFields>} change */
  #edit(what, change) {
    if (!this.#shown) return;
    const { name, row } = this.#shown;
    this.#shown = { ...this.#shown, row: { ...(row ?? BLANK), ...change, source: "Scored in the Knowledge tab." } };
    keepWord(name, this.#shown.row, `${name} ${what}`);
    this.task.stop();
    this.#draw();
  }

  #follow() {
    const { tab, knowledgeView, matrix } = store.state;
    const [text, asked] = [wordOnShow(store.state), `${matrix.id} ${wordOnShow(store.state)}`];
    if (tab !== "knowledge" || knowledgeView.page !== "words" || asked === this.#asked) return;
    if (!this.#asked.endsWith(` ${text}`)) [this.input.value, this.#shown] = [text, null];
    this.#asked = asked;
    this.#draw();
    this.task.run(async (signal) => {
      this.#shown = await lookUp(text, signal);
      this.#draw();
    });
  }

  /** @param {Status} status */
  #consult(status) {
    status.say("Waiting for the model…");
    this.task.run(async (signal) => {
      if ((await lookUp(wordOnShow(store.state), signal, true)).row) return;
      const cause = store.state.llm.model ? "The model knows of no such thing in a home." : "Name a model first.";
      if (!store.state.llm.model) store.amend("knowledgeView", { page: "ask" });
      status.say(cause, "problem");
    });
  }

  #draw() {
    const [{ page }, shown, { matrix }] = [this, this.#shown, store.state];
    const [row, own] = [shown?.row ?? BLANK, Object.keys(matrix.fields.words ?? {})];
    const [isClass, isUnknown] = [OBJECTS.includes(shown?.name ?? ""), Boolean(shown && !shown.row)];
    for (const [index, name] of OBJECTS.entries()) {
      for (const [column, relation] of RELATIONS.entries()) {
        const [slider, score] = [this.sliders[index][column], row[relation][name] ?? 0];
        Object.assign(slider, { value: `${score}`, disabled: !shown || isClass });
        slider.toggleAttribute("data-zero", !score);
        Object.assign(slider.nextSibling ?? {}, { value: score ? score.toFixed(2) : "" });
      }
    }
    Object.assign(this.within, { value: `${row.within_m}`, disabled: !shown || isClass });
    find(page, "output", "[data-within]").value = `${row.within_m.toFixed(1)} m`;
    find(page, "p", "[data-about]").replaceChildren(...(shown ? about(shown, isClass) : []));
    find(page, "p", "[data-own]").replaceChildren(...(own.length ? ["This matrix's own: ", ...own.map(link)] : []));
    find(page, "datalist").replaceChildren(...knownNames(store.state).map((name) => new Option(name)));
    button(page, "search").disabled = !shown?.row;
    button(page, "consult").hidden = DAR.public || !isUnknown;
    button(page, "forget").hidden = !own.includes(shown?.name ?? "");
  }
}

/** @param {LookedUp} word @param {boolean} isClass */
function about({ name, row, closest }, isClass) {
  const title = make("b", {}, name);
  if (isClass) return [title, " is one of the network's classes, so it needs no row."];
  if (row) return [title, row.also.length ? `, or ${row.also.join(", ")}. ` : ". ", row.source];
  return [title, " has no row yet: score it below.", ...(closest.length ? [" Closest: ", ...closest.map(link)] : [])];
}
