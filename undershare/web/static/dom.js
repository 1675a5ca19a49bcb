// Building elements. Users' text only ever becomes a text node.

/** element("a.primary", {href, onclick}, "text", child, [more children]) */
export function element(selector, ...parts) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  for (const part of parts.flat(Infinity)) {
    if (part?.constructor === Object) setProperties(node, part);
    else if (part || part === 0) node.append(part);
  }
  return node;
}

function setProperties(node, properties) {
  for (const [name, value] of Object.entries(properties)) {
    if (name.includes("-") || name === "list") node.setAttribute(name, value);
    else node[name] = value;
  }
}

export const byId = (id) => document.getElementById(id);

/** Replace an element's children. Keyboard focus stays on the control with the same data-key. */
export function fill(id, ...children) {
  const parent = byId(id);
  const key = parent.contains(document.activeElement) && document.activeElement.dataset.key;
  parent.replaceChildren(...children.flat(Infinity).filter(Boolean));
  if (key) parent.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus();
}

export const inWords = (name) => name.replaceAll("_", " ");

export const capitalised = (text) => text[0].toUpperCase() + text.slice(1);

export const counted = (count, one, many = `${one}s`) => `${count} ${count === 1 ? one : many}`;

let hideTimer;

/** A short message at the foot of the window, which screen readers speak. */
export function announce(message, kind = "") {
  const toast = byId("toast");
  toast.className = kind;
  toast.textContent = message;
  clearTimeout(hideTimer);
  hideTimer = setTimeout(() => (toast.textContent = ""), kind === "error" ? 12000 : 6000);
}
