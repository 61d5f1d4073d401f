// The dialog that shows a figure as it will be saved, with its layers, legend and caption.

/** @import { Item, Picture } from "../drawing/types.d.ts" */
import { ask, download } from "./calls.js";
import { DAR } from "./constants.js";
import { find, make } from "./dom.js";
import { store } from "./state.js";
import { Task } from "./tasks.js";

const TYPING_MS = 350;

/** Choices that last from one figure to the next: the layers, and the legend or caption, that are off. */
const hidden = new Set();

/** @param {Item} item */
const layerOf = (item) => (item.kind === "home" ? (item.table === "truth" ? "true home" : "") : item.layer);

export class FigureDialog {
  #list = make("select", { ariaLabel: "Picture", onchange: () => this.#choose() });
  #layers = make("div", { role: "group", ariaLabel: "Layers" });
  #words = make("textarea", { ariaLabel: "Caption text", rows: 5, maxLength: DAR.drawing.mostLetters });
  #preview = make("img", { alt: "The figure as it will be saved", hidden: true });
  #note = make("p", { role: "status" });
  #drawing = new Task((refusal) => this.#say(refusal.message));
  #typing = 0;

  /**
   * @param {(Picture & {title: string})[]} pictures
   * @param {string} caption @param {string | null} thing
   */
  constructor(pictures, caption, thing) {
    this.pictures = pictures;
    this.thing = thing;
    this.#list.append(...pictures.map(({ title }) => new Option(title)));
    this.#list.hidden = pictures.length < 2;
    this.#words.value = caption.slice(0, DAR.drawing.mostLetters);
    this.#words.oninput = () => {
      clearTimeout(this.#typing);
      this.#typing = window.setTimeout(() => this.#refresh(), TYPING_MS);
    };
    const formats = make("div", { className: "dar-group" }, ...["svg", "pdf", "png"].map((each) => this.#saver(each)));
    const dialog = make(
      "dialog",
      { className: "dar-figure", ariaLabel: "Save a figure" },
      make("header", {}, make("h2", {}, "Save a figure"), make("button", { onclick: () => dialog.close() }, "Close")),
      make("figure", {}, this.#preview, this.#note),
      make(
        "aside",
        {},
        this.#list,
        this.#layers,
        this.#option("legend"),
        this.#option("caption"),
        this.#words,
        formats,
      ),
    );
    dialog.onclose = () => {
      clearTimeout(this.#typing);
      this.#drawing.stop();
      dialog.remove();
    };
    find(document, "div", "#dar").append(dialog);
    dialog.showModal();
    this.#choose();
  }

  /** @param {string} text */
  #say(text) {
    this.#note.textContent = text;
  }

  /** @param {string} name */
  #option(name) {
    const box = make("input", { type: "checkbox", checked: !hidden.has(name) });
    box.onchange = () => {
      hidden[box.checked ? "delete" : "add"](name);
      this.#refresh();
    };
    return make("label", {}, box, name[0].toUpperCase() + name.slice(1));
  }

  /** @param {string} format */
  #saver(format) {
    const saving = new Task((refusal) => this.#say(refusal.message));
    const onclick = () =>
      saving.run(async (signal) => {
        this.#say("Saving…");
        const file = await this.#ask(format, signal);
        download(file);
        this.#say(`Saved ${file.name}.`);
      });
    return make("button", { className: "dar-primary", onclick }, `Save ${format.toUpperCase()}`);
  }

  #choose() {
    const { panels } = this.pictures[this.#list.selectedIndex];
    const names = new Set(panels.flatMap(({ items }) => items.map(layerOf)).filter(Boolean));
    this.#layers.replaceChildren(...[...names].map((name) => this.#option(name)));
    this.#refresh();
  }

  #refresh() {
    [this.#preview.ariaBusy, this.#words.disabled] = ["true", hidden.has("caption")];
    this.#say("Drawing…");
    this.#drawing.run(async (signal) => {
      const { data } = await this.#ask("svg", signal);
      Object.assign(this.#preview, { src: `data:image/svg+xml;base64,${data}`, hidden: false, ariaBusy: "false" });
      this.#say("");
    });
  }

  /** @param {string} format @param {AbortSignal} signal */
  #ask(format, signal) {
    const { panels: whole, columns = null, sheet = null, canvas = null } = this.pictures[this.#list.selectedIndex];
    const panels = whole.map((panel) => ({
      ...panel,
      items: panel.items.filter((item) => !hidden.has(layerOf(item))),
    }));
    const [legend, caption] = [!hidden.has("legend"), hidden.has("caption") ? "" : this.#words.value];
    const { look } = store.state;
    return ask(
      "drawing/figure",
      { panels, format, look, legend, caption, columns, sheet, canvas, thing: this.thing },
      signal,
    );
  }
}
