// Users' text only ever reaches a page through these and textContent, so it stays text.

/**
 * @template {HTMLElement} [T=HTMLElement]
 * @param {string} id
 * @param {new () => T} [kind]
 * @returns {T}
 */
export function byId(id, kind) {
  const element = document.getElementById(id);
  if (!(element instanceof (kind ?? HTMLElement))) throw new Error(`the page has no ${id}`);
  return /** @type {T} */ (element);
}

/**
 * @param {string} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
export function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

/**
 * @param {string} text
 * @param {() => void} onClick
 */
export function makeButton(text, onClick) {
  const button = make("button", "", text);
  button.setAttribute("type", "button");
  button.addEventListener("click", onClick);
  return button;
}

/**
 * Hides the element if the text is empty.
 * @param {string} id
 * @param {string} text
 */
export function showText(id, text) {
  byId(id).textContent = text;
  byId(id).hidden = text === "";
}
