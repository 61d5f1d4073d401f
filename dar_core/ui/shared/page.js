// Starts the page: brings back the kept state, then hands each tab its markup.

import { DAR } from "./constants.js";
import { find, findAll, make, press } from "./dom.js";
import { restoreAndKeep } from "./keeping.js";
import { store } from "./state.js";
import { activity } from "./tasks.js";

const BANNER_MS = 1500; // outlasts the gap between two tries

/** @param {HTMLElement} root */
function buildTabList(root) {
  const list = find(root, "nav");
  for (const [index, name] of DAR.tabs.entries()) {
    const panel = find(root, "div", `.dar-${name}`);
    const tab = make("button", { role: "tab", onclick: () => store.set({ tab: name }) }, panel.ariaLabel ?? name);
    tab.onkeydown = ({ key }) => {
      const by = { ArrowLeft: DAR.tabs.length - 1, ArrowRight: 1 }[key];
      if (!by) return;
      const next = /** @type {HTMLElement} */ (list.children[(index + by) % DAR.tabs.length]);
      next.focus();
      next.click();
    };
    list.append(tab);
    store.watch(["tab"], (state) => {
      panel.hidden = state.tab !== name;
      Object.assign(tab, { ariaSelected: String(!panel.hidden), tabIndex: panel.hidden ? -1 : 0 });
    });
  }
}

/** @param {HTMLElement} root */
function bindLooks(root) {
  for (const each of findAll(find(root, "div", ".dar-looks"), "button")) {
    each.onclick = () => store.set({ look: each.value === "cells" ? "cells" : "plan" });
    store.watch(["look"], ({ look }) => press(each, look === each.value));
  }
}

/** @param {HTMLElement} root */
function showActivity(root) {
  const banner = find(root, "p", "[data-banner=lost]");
  let timer = 0;
  activity.watch(["working"], ({ working }) => {
    root.ariaBusy = String(working > 0);
  });
  activity.watch(["waiting"], ({ waiting }) => {
    clearTimeout(timer);
    if (waiting) banner.hidden = false;
    else timer = window.setTimeout(() => Object.assign(banner, { hidden: true }), BANNER_MS);
  });
}

/** @param {HTMLElement} element */
export async function mount(element) {
  const root = find(element, "div", "#dar");
  const loading = Promise.all(DAR.tabs.map((name) => import(`../${name}/tab.js`)));
  await restoreAndKeep(() => {
    find(root, "p", "[data-banner=unkept]").hidden = false;
  });
  const tabs = await loading;
  buildTabList(root);
  bindLooks(root);
  for (const [index, name] of DAR.tabs.entries()) tabs[index].mount(find(root, "div", `.dar-${name}`));
  showActivity(root);
}
