// A grid of bytes placed on the endless sheet. Cells are (row, col) on that sheet, and may be negative.

export const OUTSIDE = 0, FLOOR = 1, WALL = 2, FIRST_OBJECT = 3, UNKNOWN = 255;

export const isObject = label => label >= FIRST_OBJECT && label !== UNKNOWN;
export const isHome = label => label !== OUTSIDE && label !== UNKNOWN;

// Boxes are {top, left, bottom, right}, with bottom and right just past the last cell.
export function union(...boxes) {
  const all = boxes.filter(Boolean);
  if (!all.length) return null;
  const least = side => Math.min(...all.map(box => box[side])), most = side => Math.max(...all.map(box => box[side]));
  return {top: least("top"), left: least("left"), bottom: most("bottom"), right: most("right")};
}

export const widened = (box, by) =>
  ({top: box.top - by, left: box.left - by, bottom: box.bottom + by, right: box.right + by});

export const spanning = (a, b) => ({
  top: Math.min(a[0], b[0]), left: Math.min(a[1], b[1]),
  bottom: Math.max(a[0], b[0]) + 1, right: Math.max(a[1], b[1]) + 1,
});

export class Grid {
  constructor(top, left, height, width, data) {
    Object.assign(this, {top, left, height, width, data});
  }

  static filled(box, value) {
    const height = box.bottom - box.top, width = box.right - box.left;
    return new Grid(box.top, box.left, height, width, new Uint8Array(height * width).fill(value));
  }

  get bottom() { return this.top + this.height; }
  get right() { return this.left + this.width; }

  has(row, col) { return row >= this.top && row < this.bottom && col >= this.left && col < this.right; }
  at(row, col) { return this.has(row, col) ? this.data[(row - this.top) * this.width + col - this.left] : UNKNOWN; }

  // A copy that covers `box` too, with `value` in the new cells.
  covering(box, value) {
    const grown = Grid.filled(union(this, box), value);
    for (let row = 0; row < this.height; row++) {
      const start = (row + this.top - grown.top) * grown.width + this.left - grown.left;
      grown.data.set(this.data.subarray(row * this.width, (row + 1) * this.width), start);
    }
    return grown;
  }

  fillBox(box, value) {
    const left = Math.max(box.left, this.left) - this.left, right = Math.min(box.right, this.right) - this.left;
    for (let row = Math.max(box.top, this.top); row < Math.min(box.bottom, this.bottom) && left < right; row++) {
      const start = (row - this.top) * this.width;
      this.data.fill(value, start + left, start + right);
    }
  }

  // The indices of the cells that are joined to `start` and share its label. Marks them in `visited`.
  region(start, visited = new Uint8Array(this.data.length)) {
    const {data, width} = this, label = data[start], found = [start];
    visited[start] = 1;
    for (const index of found) {
      const col = index % width;
      for (const next of [index - width, index + width, col ? index - 1 : -1, col < width - 1 ? index + 1 : -1]) {
        if (data[next] === label && !visited[next]) { visited[next] = 1; found.push(next); }
      }
    }
    return found;
  }

  boxOf(indices) {
    let top = Infinity, left = Infinity, bottom = -1, right = -1;
    for (const index of indices) {
      const row = Math.floor(index / this.width), col = index % this.width;
      top = Math.min(top, row); bottom = Math.max(bottom, row); left = Math.min(left, col); right = Math.max(right, col);
    }
    return bottom < 0 ? null : spanning([top + this.top, left + this.left], [bottom + this.top, right + this.left]);
  }

  // The box round everything that is part of the home, or null.
  get extent() {
    const indices = [];
    this.data.forEach((label, index) => isHome(label) && indices.push(index));
    return this.boxOf(indices);
  }

  // Each connected piece of furniture: its label, box and number of cells.
  objects() {
    const visited = new Uint8Array(this.data.length), pieces = [];
    this.data.forEach((label, index) => {
      if (!isObject(label) || visited[index]) return;
      const cells = this.region(index, visited);
      pieces.push({label, cells: cells.length, ...this.boxOf(cells)});
    });
    return pieces;
  }
}
