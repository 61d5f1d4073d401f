// The Navigate tab. The page pulls steps from the server a few ahead of the one on show.

import {checkedLayers, exampleOption, saveMenu, speaker} from "./chrome.js";
import {union, widened} from "./grid.js";
import {currentSheet} from "./imagine.js";
import {kept} from "./kept.js";
import {Lane, MAP_CELL_M} from "./lane.js";
import {look} from "./look.js";
import {Camera} from "./pane.js";
import {Player} from "./player.js";
import {showResults} from "./results.js";
import {download, inbox, pack, unpack} from "./wire.js";

const KEYS = {arrowup: "forward", w: "forward", arrowleft: "left", a: "left", arrowright: "right", d: "right", enter: "stop"};
const DRIVING = "You are driving: ↑ or W goes forward, ← → or A and D turn, and Enter stops at the target.";
const [receive, open, ready] = inbox();
export {ready, receive};

export function mount(element, trigger, server) {
  const find = selector => element.querySelector(selector), root = find(".dar-navigate"), say = speaker(element);
  const camera = new Camera(), examples = find("[data-examples]"), table = find(".dar-results");
  let chosen = null, runs = [], token = null, titles = {}, driving = false, pulling = null, orders = Promise.resolve();

  const board = {
    home: null, start: null, target: "", view: "colour",
    get layers() { return checkedLayers(root); },
    canPlace: () => !token && !runs.length,
    placeStart(cell) { board.start = cell; refresh(); },
  };
  find(".dar-lane").after(find(".dar-lane").cloneNode(true)); // for a rival
  const lanes = [...element.querySelectorAll(".dar-lane")].map(lane => new Lane(lane, camera, board));
  const speed = () => Number(find("[data-speed]").value);
  const player = new Player(find(".dar-player"), {
    moved: refresh,
    interval: () => 1000 / speed(),
    stepped: () => order(),
    hungry() {
      const wanted = Math.ceil(speed() / 2) - (player.frames.length - 1 - player.at);
      if (token && !pulling && wanted > 0) pull(wanted);
      return Boolean(token);
    },
    chart(pen, width, height) {
      Object.assign(pen, {fillStyle: look().muted, globalAlpha: 0.2});
      pen.fillRect(0, height / 2 - 2, width, 4);
      pen.globalAlpha = 1;
      runs.forEach(({shots}, lane) => shots.forEach(({thought, step}) => {
        if (!thought) return;
        pen.fillStyle = thought.samples ? look().belief : look().frontier;
        pen.fillRect(step / Math.max(player.frames.length - 1, 1) * (width - 3), 5 + lane * 11, 3, runs.length > 1 ? 9 : 20);
      }));
    },
  });

  function refresh() {
    root.dataset.lanes = Math.max(runs.length, 1);
    lanes.forEach((lane, index) => {
      lane.root.hidden = index > 0 && !runs[index];
      if (!lane.root.hidden) lane.show(runs[index], player.at);
    });
    for (const button of element.querySelectorAll("[data-needs-episode]")) button.disabled = !player.frames.length;
    for (const button of element.querySelectorAll("[data-view]")) button.ariaPressed = button.dataset.view === board.view;
    find("[data-do=drive]").ariaPressed = driving;
    find("[data-layer=truth]").disabled = !board.home;
  }

  function fit() {
    const {home} = board, scale = home && home.cellM / MAP_CELL_M;
    const box = home ? {top: 0, left: 0, bottom: home.truth.height * scale, right: home.truth.width * scale}
      : union(...runs.map(({shots}) => shots.at(-1)?.map));
    if (box) camera.fit(widened(box, runs.length ? 24 : 6));
  }

  function pull(steps, action) {
    const asked = token;
    return pulling = (async () => {
      const reply = await unpack(await server.advance({token, steps, action}).catch(() => null)) ?? {problem: "The app did not answer."};
      pulling = null;
      if (asked !== token) return;
      if (reply.problem) return finish(reply.problem, "problem");
      reply.lanes.forEach(({shots, outcome}, lane) => {
        runs[lane].shots.push(...shots);
        runs[lane].outcome = outcome;
      });
      if (!player.frames.length) say(driving ? DRIVING : `Looking for the ${board.target}.`, "quiet");
      lengthen();
      if (runs.every(({outcome}) => outcome)) finish(`Success is stopping ${runs[0].outcome.rule}.`, "quiet");
    })();
  }

  function lengthen() {
    player.extend(Math.max(0, ...runs.map(({shots}) => shots.length)));
    if (!board.home && !camera.steered) fit();
  }

  // One step, by the agent or as the user says, shown at once.
  function order(action) {
    orders = orders.then(async () => {
      await pulling;
      if (token) await pull(1, action);
      player.seek(Infinity);
    });
  }

  function finish(text, tone) {
    if (token) trigger("end");
    [token, driving, root.dataset.state] = [null, false, "ended"];
    say(text, tone);
    refresh();
  }

  function begin({target, home, lanes: given}, state) {
    Object.assign(board, {target, home});
    runs = given.map(run => ({...run, title: titles[run.policy] ?? run.policy}));
    table.hidden = true;
    root.dataset.state = state;
    player.reset();
    lengthen();
    fit();
  }

  function showHome() {
    finish("Click the map to set the start, or let the seed pick one. Then press Start.", "quiet");
    begin({target: "", home: chosen, lanes: []}, "idle");
  }

  function start() {
    token = null;
    root.dataset.state = "starting";
    say("Starting…", "quiet");
    trigger("start", {start: board.start?.map(at => Math.floor((at + 0.5) * MAP_CELL_M / chosen.cellM)) ?? null});
  }

  async function toImagine() {
    const [{shot, dream}] = lanes, {home} = board, aligned = home?.cellM === MAP_CELL_M;
    const seen = aligned ? shot.map.covering(home.truth, 255) : shot.map;
    const sheet = {
      cellM: MAP_CELL_M, position: shot.pose.slice(0, 2).map(Math.floor), seen,
      truth: aligned ? home.truth.covering(seen, 0) : null, opaque: aligned ? home.opaque.covering(seen, 1) : null,
    };
    player.pause();
    trigger("imagine", {sheet: await pack(sheet), wanted: board.target, settings: dream?.settings ?? null});
  }

  const pick = (source, details) => {
    if (source !== "example" && source !== "recording") examples.value = "";
    trigger("home", {source, ...details});
  };
  const actions = {
    random: () => pick("random"),
    painted: async () => pick("imagine", {sheet: await pack(currentSheet())}),
    recorded: () => pick("recording"),
    open: () => document.querySelector("#dar-navigate-upload").click(),
    table() { table.hidden = !table.hidden; },
    imagine: toImagine,
    home: showHome,
    drive() {
      driving = !driving;
      player.pause();
      if (driving && !token) start();
      else if (driving) { player.seek(Infinity); say(DRIVING, "quiet"); }
      else { say("The agent has taken over.", "quiet"); player.play(); }
      refresh();
    },
  };
  for (const [name, action] of Object.entries(actions)) find(`[data-do=${name}]`).onclick = action;
  examples.onchange = () => pick("example", {name: examples.value});
  find("[data-speed]").onchange = () => player.timer && player.play();
  for (const box of element.querySelectorAll("[data-layer]")) box.onchange = refresh;
  for (const button of element.querySelectorAll("[data-view]")) button.onclick = () => { board.view = button.dataset.view; refresh(); };
  saveMenu(element, name => { say("Saving…", "quiet"); trigger("save", {name}); });
  document.addEventListener("dar-episode-start", start);
  document.addEventListener("dar-episode-stop", () => {
    player.pause();
    if (token) finish("Stopped. You can still scrub through the steps so far.", "quiet");
  });
  document.addEventListener("keydown", event => {
    const action = KEYS[event.key.toLowerCase()];
    if (!driving || !action || !root.offsetParent || event.target.matches("input[type=number], input[type=text]")) return;
    event.preventDefault();
    event.stopPropagation(); // or a focused map would move too
    if (!(event.repeat && pulling)) order(action);
  }, true);

  const handlers = {
    opening({examples: names, policies, home}) {
      examples.append(...names.map(exampleOption));
      [examples.value, titles] = [names[0], policies];
      handlers.home({home});
      if (kept("episode")) trigger("restore", {values: kept("episode")});
    },
    home({home, start: cell, run, note}) {
      chosen = home;
      board.start = cell?.map(at => Math.floor((at + 0.5) * home.cellM / MAP_CELL_M));
      showHome();
      if (note) say(note, "quiet");
      if (run) start();
    },
    started(message) {
      token = message.token;
      begin(message, "live");
      if (message.simulator === "Habitat") say("Starting Habitat…", "quiet");
      if (driving) order();
      else player.play();
    },
    replay(recording) {
      finish(`Replaying an episode from the ${recording.simulator} simulator.`, "quiet");
      begin(recording, "ended");
      player.play();
    },
    results({rows}) {
      find("[data-do=table]").hidden = false;
      showResults(table, rows, index => { examples.value = ""; trigger("row", {index}); });
      say(`${rows.length} episodes. Choose one to run it again and watch.`, "quiet");
    },
    notice: ({text}) => (token ? say(text, "problem") : finish(text, "problem")),
    file({name, data}) { download(name, data); say(`Saved ${name}.`, "quiet"); },
  };
  open(handlers);
}
