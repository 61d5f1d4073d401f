// What survives a reload. It stays in this browser tab, and belongs to one set of classes.

const prefix = `dar ${window.DAR.classes.map(({name}) => name)} `;

export function keep(name, value) {
  try {
    sessionStorage.setItem(prefix + name, JSON.stringify(value));
  } catch { // full, or forbidden in this frame: an older value must not come back in its place
    try { sessionStorage.removeItem(prefix + name); } catch {}
  }
}

export function kept(name) {
  try { return JSON.parse(sessionStorage.getItem(prefix + name)); } catch { return null; }
}
