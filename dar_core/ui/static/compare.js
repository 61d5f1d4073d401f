// The Compare tab: runs side by side under one timeline, and sweeps.

import {checkedLayers, make, saveMenu, speaker} from "./chrome.js";
import {Grid, UNKNOWN, isObject, union, widened} from "./grid.js";
import {currentSheet} from "./imagine.js";
import {drawFrontiers, drawGrid, drawNames, drawRings, drawSquares, drawStep, thumbnail} from "./layers.js";
import {look, remembered} from "./look.js";
import {Camera, Pane} from "./pane.js";
import {Player} from "./player.js";
import {Plot} from "./plot.js";
import {download, inbox, pack} from "./wire.js";

const MOST_PANELS = 4;
const [receive, open] = inbox();
export {receive};

// The furniture that one sample has where the first has something else.
function changes(sample, first) {
  const {top, left, height, width} = sample;
  return new Grid(top, left, height, width, sample.data.map((label, index) => {
    const before = first.at(top + Math.floor(index / width), left + index % width);
    return label !== before && isObject(label) ? label : UNKNOWN;
  }));
}

export function mount(element, trigger) {
  const find = selector => element.querySelector(selector), root = find(".dar-compare"), say = speaker(element);
  const camera = new Camera(), channel = find("[data-channel]");
  let panels = [], titles = [], figures = null, view = "map";

  const shares = new Plot(find(".dar-shares"));
  const curves = new Plot(find(".dar-curves"), ({x}) => trigger("point", {value: Number(x)}));
  const player = new Player(find(".dar-player"), {moved: refresh});
  const frameOf = ({frames}) => frames[Math.round(player.at / Math.max(player.frames.length - 1, 1) * (frames.length - 1))];

  const stages = Array.from({length: MOST_PANELS}, (_, index) => {
    const canvas = make("canvas", {role: "img"}), caption = make("span", {className: "dar-caption"});
    const stage = make("div", {className: "dar-stage"}, canvas, caption);
    find(".dar-panels").append(stage);
    return {stage, caption, pane: new Pane(canvas, camera, {draw: pane => draw(pane, panels[index], index)})};
  });

  function draw(pane, panel, index) {
    drawSquares(pane);
    if (!panel) return;
    const {result, seen} = panel, [sample] = result.samples;
    if (view === "noise") {
      drawGrid(pane, panel.noise[channel.value], "noise", panel.canvas);
      drawGrid(pane, seen, "ghost");
    } else if (view === "noisy" || !player.atEnd) drawStep(pane, panel, frameOf(panel), view === "noisy");
    else {
      drawGrid(pane, sample, "imagined");
      if (index && checkedLayers(root).length) {
        const changed = remembered(sample, "changes", () => changes(sample, panels[0].result.samples[0]));
        Object.assign(pane.pen, {shadowColor: "#ffc400", shadowBlur: 9 * devicePixelRatio});
        for (let pass = 0; pass < 3; pass++) drawGrid(pane, changed, "imagined");
        pane.pen.shadowBlur = 0;
      }
      drawGrid(pane, seen, "seen");
      drawNames(pane, sample);
      drawRings(pane, sample, result.target, look().belief);
    }
    if (panel.local) drawFrontiers(pane, result.frontiers.filter(({predicted}) => predicted === channel.value), result.zone);
  }

  function refresh() {
    stages.forEach(({stage, caption, pane}, index) => {
      const panel = panels[index], step = panel && view !== "noise" && !player.atEnd ? ` · t = ${frameOf(panel).t}` : "";
      stage.hidden = index >= Math.max(titles.length, 1);
      pane.canvas.ariaLabel = caption.textContent = titles[index] ? titles[index] + (panel ? step : " …") : "";
      pane.redraw();
    });
    for (const button of element.querySelectorAll("[data-view]")) button.ariaPressed = button.dataset.view === view;
  }

  async function contrast(kind, button) {
    for (const other of element.querySelectorAll("[data-contrast]")) other.ariaPressed = other === button;
    root.dataset.state = "running";
    trigger("contrast", {kind, sheet: await pack(currentSheet())});
  }

  for (const button of element.querySelectorAll("[data-contrast]")) button.onclick = () => contrast(button.dataset.contrast, button);
  for (const button of element.querySelectorAll("[data-view]")) button.onclick = () => { view = button.dataset.view; refresh(); };
  channel.onchange = () => { if (figures) shares.show(figures[channel.value]); refresh(); };
  find("[data-layer]").onchange = refresh;
  find("[data-do=stop]").onclick = () => trigger("stop");
  find("[data-do=sweep]").onclick = async () => {
    root.dataset.state = "sweeping";
    find("[data-progress]").textContent = "Starting…";
    find(".dar-gallery").hidden = true;
    find(".dar-curves").hidden = false;
    find(".dar-sweep").scrollIntoView({behavior: "smooth"});
    trigger("sweep", {name: find("[data-swept]").value, seeds: Number(find("[data-seeds]").value), sheet: await pack(currentSheet())});
  };
  saveMenu(element, name => (name === "csv" ? trigger("save") : (name === "sweep" ? curves : shares).save(`dar-${name}`)));

  open({
    opening({sweeps, demonstrations}) {
      find("[data-swept]").append(...Object.entries(sweeps).map(([name, title]) => new Option(title, name)));
      find("[data-demonstrations]").append(...demonstrations.map((title, index) => {
        const button = make("button", {onclick: () => contrast(index, button)}, title);
        button.dataset.contrast = index;
        return button;
      }));
      find("[data-contrast=biases]").click();
    },
    panels(message) {
      ({panels, titles, figures} = message);
      say(message.caption, figures ? "" : "quiet");
      const longest = panels.reduce((best, panel) => (panel.calls >= best.calls ? panel : best), panels[0]);
      const names = Object.keys(longest?.noise ?? {}), kept = channel.value;
      channel.replaceChildren(...names.map(name => new Option(name)));
      const onlyLocal = panels.length === 2 && panels[1].local && !panels[0].local;
      channel.value = onlyLocal ? names[1] ?? names[0] : figures && names.includes(kept) ? kept : names[0];
      player.reset(longest?.calls, longest?.levels);
      player.add(longest?.frames ?? []);
      if (longest) {
        camera.cellM = longest.cellM;
        camera.fit(widened(union(...panels.map(({result}) => result.samples[0].extent)) ?? longest.seen, 0.4 / longest.cellM));
      }
      if (figures) {
        shares.show(figures[channel.value]);
        root.dataset.state = "done";
      }
    },
    sweep({figure, done, total, finished}) {
      curves.show(figure);
      const stage = !finished ? "Running" : done < total ? "Stopped at" : "Done:";
      find("[data-progress]").textContent = `${stage} ${done} of ${total} runs. Click a point to see its maps.`;
      if (finished) root.dataset.state = "swept";
    },
    maps({title, maps}) {
      const gallery = find(".dar-gallery");
      gallery.querySelector("h3").textContent = title;
      gallery.querySelector("div").replaceChildren(...maps.map(({seed, sample, seen}) =>
        make("figure", {}, thumbnail(sample, seen, sample.extent ?? sample), make("figcaption", {}, `Seed ${seed}`))));
      gallery.hidden = false;
      gallery.scrollIntoView({behavior: "smooth", block: "nearest"});
    },
    notice({text}) {
      root.dataset.state = "idle";
      say(text, "problem");
    },
    file: ({name, data}) => download(name, data),
  });
}
