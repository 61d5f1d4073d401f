// Plotly figures in the page's theme. Plotly itself is loaded when the first one is drawn.

import {look, onThemeChange} from "./look.js";

let library = null;
const plotly = () => library ??= new Promise((onload, onerror) => {
  document.head.append(Object.assign(document.createElement("script"), {src: "dar-plotly/plotly.min.js", onload, onerror}));
}).then(() => window.Plotly);

export class Plot {
  constructor(element, click) {
    Object.assign(this, {element, click});
    onThemeChange(() => this.figure && this.show(this.figure));
    new ResizeObserver(() => this.figure && element.offsetParent && this.show(this.figure)).observe(element);
  }

  async show(figure) {
    this.figure = figure;
    const Plotly = await plotly(), {element} = this, {data, layout} = structuredClone(this.figure);
    const size = {width: element.clientWidth, height: element.clientHeight};
    await Plotly.react(element, data, {...layout, ...size, font: {...layout.font, color: look().ink, family: look().font}}, {displayModeBar: false});
    element.removeAllListeners("plotly_click");
    element.on("plotly_click", ({points}) => this.click?.(points[0]));
  }

  async save(filename) {
    if (this.figure) (await plotly()).downloadImage(this.element, {format: "svg", filename});
  }
}
