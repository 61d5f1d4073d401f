// The bar that says what was understood of an opened file, with its floors and, if the file gave none, its cell size.

export class OpenedBar {
  // `on` has load(sheet), rescale(cellM) and run().
  constructor(root, on) {
    const find = selector => root.querySelector(selector);
    Object.assign(this, {root, on, text: find("p"), floor: find("[data-floor]"), size: find("[data-cell]")});
    this.floor.onchange = () => this.#choose();
    this.size.onchange = () => {
      if (!this.size.reportValidity()) return;
      this.text.textContent = `The cells are now ${this.size.value} cm wide.`;
      on.rescale(this.size.value / 100);
    };
    find("[data-do=accept]").onclick = () => on.run();
  }

  show({floors, scalable}) {
    this.floors = floors;
    this.floor.replaceChildren(...floors.map(({name}) => new Option(name)));
    this.floor.parentNode.hidden = floors.length < 2;
    this.size.parentNode.hidden = !scalable;
    this.#choose();
  }

  hide() { this.root.hidden = true; }

  #choose() {
    const {sheet, text} = this.floors[this.floor.selectedIndex];
    this.on.load({...sheet, fromFile: true});
    [this.text.textContent, this.size.value, this.root.hidden] = [text, Number((sheet.cellM * 100).toFixed(3)), false];
  }
}
