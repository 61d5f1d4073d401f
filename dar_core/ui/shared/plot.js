// Plotly figures in the page's theme. Plotly itself is loaded when the first one is drawn.

/** @import { Figure } from "./messages.d.ts" */
import { Disconnected, offer } from "./calls.js";
import { DAR } from "./constants.js";
import { Task } from "./tasks.js";
import { onThemeChange, theme } from "./theme.js";

const [CHART_PX, ROW_PX] = [230, 215];

/** @type {Promise<any> | null} */
let library = null;

function plotly() {
  library ??= new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), {
      src: new URL("../plotly.min.js", import.meta.url),
    });
    script.onload = () => resolve(Reflect.get(window, "Plotly"));
    script.onerror = () => {
      library = null;
      script.remove();
      reject(new Disconnected());
    };
    document.head.append(script);
  });
  return library;
}

/** A copy in this ink, with its row of charts folded to fit `width`. @param {Figure} figure @param {string} ink @param {number} width @param {number} height */
function fitted(figure, ink, width, height) {
  const { data, layout } = structuredClone(figure);
  for (const trace of data) trace.textfont = { ...trace.textfont, color: ink };
  Object.assign(layout, { width, height, font: { ...layout.font, color: ink, family: theme().font } });
  if (layout.grid) {
    const charts = layout.grid.columns;
    const rows = Math.ceil(charts / Math.max(Math.floor(width / CHART_PX), 1));
    Object.assign(layout.grid, { rows, columns: Math.ceil(charts / rows) });
    layout.height = rows * ROW_PX + layout.margin.t;
  }
  return { data, layout };
}

export class Plot {
  /** @type {Figure | null} */
  #figure = null;
  #width = 0;
  #drawing = new Task(() => {});

  /** @param {HTMLElement} element @param {(point: any) => void} click */
  constructor(element, click = () => {}) {
    this.element = element;
    this.click = click;
    onThemeChange(() => this.#draw());
    new ResizeObserver(
      () => (this.#figure?.layout.grid && this.#width === element.clientWidth) || this.#draw(),
    ).observe(element);
  }

  /** @param {Figure | null} figure */
  show(figure) {
    if (figure === this.#figure) return;
    this.#figure = figure;
    this.element.style.visibility = figure ? "" : "hidden";
    this.#draw();
  }

  /** As an SVG, in dark ink on white whatever the theme. @param {string} name */
  save(name, figure = this.#figure) {
    if (!figure) return;
    const { data, layout } = fitted(figure, DAR.drawing.colours.ink, 1100, 300);
    const onPaper = { data, layout: { ...layout, paper_bgcolor: DAR.drawing.colours.paper } };
    new Task(() => {}).run(async () =>
      offer(
        name,
        await (await plotly()).toImage(onPaper, { format: "svg", width: layout.width, height: layout.height }),
      ),
    );
  }

  #draw() {
    const [figure, element] = [this.#figure, /** @type {any} */ (this.element)];
    this.#width = element.clientWidth;
    if (!figure || !this.#width) return;
    this.#drawing.run(async (signal) => {
      const Plotly = await plotly();
      signal.throwIfAborted();
      if (!element.clientWidth) return;
      const { data, layout } = fitted(figure, theme().ink, element.clientWidth, element.clientHeight);
      if (layout.grid) element.style.height = `${layout.height}px`;
      await Plotly.react(element, data, layout, { displayModeBar: false });
      element.removeAllListeners("plotly_click");
      element.on("plotly_click", (/** @type {any} */ { points }) => this.click(points[0]));
    });
  }
}
