// Keeps the store in the browser's database, so that a reload loses nothing. Each browser tab has its own.

/** @import { Key } from "./shapes.d.ts" */
import { DAR } from "./constants.js";
import { newId, STATE_VERSION, shippedMatrix, store } from "./state.js";

const TABLE = "state";
const FORGET_MS = 7 * 24 * 3600 * 1000;
const REST = 50; // after a write, its piece waits this many times as long as the write took
/** What the user made, which outlives an upgrade. */
const OWN_WORK = ["map", "target", "settings", "matrix", "shelf", "llm"];
/** @param {number} version */
const shapeAt = (version) => [location.pathname, version, DAR.classes.map(({ name }) => name), ""].join();
const SHAPE = shapeAt(STATE_VERSION);

/** A kept piece gains the fields that are new since, and settings lose those that have gone. @param {Key} key @param {any} kept */
function upgraded(key, kept) {
  const first = /** @type {any} */ (store.state[key]);
  if (key === "settings")
    return Object.fromEntries(Object.keys(first).map((name) => [name, kept[name] ?? first[name]]));
  return first?.constructor === Object && kept ? { ...first, ...kept } : kept;
}

/** @type {<T>(request: IDBRequest<T>) => Promise<T>} */
const answer = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

/** @param {string} owner */
const allOf = (owner) => IDBKeyRange.bound([owner], [owner, []]);

/** Whose state to read, and whose to write. They differ in a duplicated tab, which finds its original still open. */
function owners() {
  const earlier = sessionStorage.getItem("dar-owner") ?? newId();
  const own = sessionStorage.getItem("dar-open") ? newId() : earlier;
  sessionStorage.setItem("dar-owner", own);
  sessionStorage.setItem("dar-open", "yes");
  addEventListener("pageshow", () => sessionStorage.setItem("dar-open", "yes"));
  addEventListener("pagehide", () => sessionStorage.removeItem("dar-open"));
  return { earlier, own };
}

/** @param {IDBDatabase} database @param {string} own */
async function forgetOldTabs(database, own) {
  const table = database.transaction(TABLE, "readwrite").objectStore(TABLE);
  for (const [owner, key] of /** @type {string[][]} */ (await answer(table.getAllKeys()))) {
    if (key !== "used" || owner === own) continue;
    if ((await answer(table.get([owner, key]))).value < Date.now() - FORGET_MS) table.delete(allOf(owner));
  }
}

/** @param {IDBDatabase} database @param {string} owner */
async function restore(database, owner) {
  const records = await answer(database.transaction(TABLE).objectStore(TABLE).getAll(allOf(owner)));
  const shapes = Array.from({ length: STATE_VERSION }, (_, index) => shapeAt(index + 1));
  const usable = records.filter(({ key, shape }) =>
    OWN_WORK.includes(key) ? shapes.some((each) => shape.startsWith(each)) : shape === SHAPE && key in store.state,
  );
  store.set(Object.fromEntries(usable.map(({ key, value }) => [key, upgraded(key, value)])));
  const { id } = store.state.matrix;
  if (id in DAR.knowledge.shelf) store.set({ matrix: shippedMatrix(id) }); // the app may have been started with another
}

/** @param {IDBDatabase} database @param {string} owner @param {() => void} failed */
function keep(database, owner, failed) {
  /** @type {Map<Key, unknown>} */
  const written = new Map();
  const keys = /** @type {Key[]} */ (Object.keys(store.state));
  let resting = false;

  // All that has changed goes in one transaction, so what is kept is always a state that the page has been in.
  function write() {
    const changed = keys.filter((key) => written.get(key) !== store.state[key]);
    if (!changed.length) return;
    const start = performance.now();
    const transaction = database.transaction(TABLE, "readwrite");
    /** @type {(key: string, value: unknown) => void} */
    const put = (key, value) => transaction.objectStore(TABLE).put({ key, value, shape: SHAPE }, [owner, key]);
    for (const key of changed) put(key, written.set(key, store.state[key]).get(key));
    put("used", Date.now());
    transaction.onabort = () => {
      written.clear();
      failed();
    };
    transaction.commit();
    resting = true;
    setTimeout(
      () => {
        resting = false;
        write();
      },
      REST * (performance.now() - start),
    );
  }

  store.watch(keys, () => queueMicrotask(() => resting || write()));
  for (const leaving of ["beforeunload", "pagehide", "visibilitychange"]) addEventListener(leaving, write);
}

/** Bring back what was kept, and keep every change from now on. @param {() => void} failed */
export async function restoreAndKeep(failed) {
  try {
    const { earlier, own } = owners();
    const opening = indexedDB.open("dar-explorer");
    opening.onupgradeneeded = () => opening.result.createObjectStore(TABLE);
    const database = await answer(opening);
    await restore(database, earlier);
    await forgetOldTabs(database, own);
    keep(database, own, failed);
  } catch (error) {
    if (!(error instanceof DOMException)) throw error;
    failed(); // storage is full, or is forbidden in this frame
  }
}
