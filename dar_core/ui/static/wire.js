// Messages to and from the server, in which grids travel deflated. wire.py is the other end.

import {Grid} from "./grid.js";

function fromBase64(text) {
  const letters = atob(text), bytes = new Uint8Array(letters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = letters.charCodeAt(at);
  return bytes;
}

const toBase64 = bytes => btoa(Array.from(bytes, byte => String.fromCharCode(byte)).join(""));
const through = async (bytes, transform) =>
  new Uint8Array(await new Response(new Response(bytes).body.pipeThrough(transform)).arrayBuffer());

async function converted(value, convert) {
  if (value === null || typeof value !== "object") return value;
  const replacement = convert(value);
  if (replacement) return replacement;
  if (Array.isArray(value)) return Promise.all(value.map(item => converted(item, convert)));
  const values = await Promise.all(Object.values(value).map(item => converted(item, convert)));
  return Object.fromEntries(Object.keys(value).map((key, index) => [key, values[index]]));
}

async function inflate({top, left, height, width, packed}) {
  return new Grid(top, left, height, width, await through(fromBase64(packed), new DecompressionStream("deflate")));
}

async function deflate({data, ...place}) {
  return {...place, packed: toBase64(await through(data, new CompressionStream("deflate")))};
}

const isPlain = value => Array.isArray(value) && typeof (value[0]?.[0] ?? value[0]) === "number";

export const unpack = message => converted(message, value => (isPlain(value) ? value : value.packed && inflate(value)));
export const picture = base64 => createImageBitmap(new Blob([fromBase64(base64)], {type: "image/jpeg"}));
export const pack = message => converted(message, value => value instanceof Grid && deflate(value));

export function download(name, base64) {
  const url = URL.createObjectURL(new Blob([fromBase64(base64)]));
  Object.assign(document.createElement("a"), {href: url, download: name}).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}

// Returns [receive, open, ready]: messages given to `receive` are unpacked and handled in order, once `open` names the
// handlers. `ready` resolves when the first has been handled.
export function inbox() {
  let open, begin;
  const ready = new Promise(resolve => { begin = resolve; });
  const opened = new Promise(resolve => { open = resolve; });
  let last = opened;
  const receive = text => {
    last = last.then(async () => {
      const message = await unpack(JSON.parse(text));
      await (await opened)[message.kind](message);
    }).catch(console.error).then(begin);
  };
  return [receive, open, ready];
}
