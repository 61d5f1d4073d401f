// Small parts that every board has.

// A function that writes the board's status line. Its text is never read as markup.
export function speaker(element) {
  const line = element.querySelector(".dar-status");
  return (text, tone = "") => {
    line.textContent = text;
    line.dataset.tone = tone;
  };
}

export function saveMenu(element, save) {
  const menu = element.querySelector(".dar-menu");
  document.addEventListener("pointerdown", ({target}) => { menu.open &&= menu.contains(target); });
  for (const button of menu.querySelectorAll("[data-save]")) {
    button.onclick = () => {
      menu.open = false;
      save(button.dataset.save);
    };
  }
}

export const checkedLayers = root => [...root.querySelectorAll("[data-layer]:checked:enabled")].map(box => box.dataset.layer);

export const exampleOption = name =>
  new Option(name.replace(/^\d+-/, "").replaceAll("-", " ").replace(/^./, letter => letter.toUpperCase()), name);

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}
