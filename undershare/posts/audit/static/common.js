// Building elements, wording, and the browser's storage.

const byId = (id) => document.getElementById(id);
const number = new Intl.NumberFormat("en").format;
const counted = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
const spaced = (name) => name.replaceAll("_", " ");
const titled = (name) => spaced(name).replace(/^./u, (first) => first.toUpperCase());
const listFormat = new Intl.ListFormat("en-GB");
const listed = (items) => listFormat.format(items);

/** Strings among the children become text nodes, so a post can never be taken for markup. */
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

/** A browser may refuse storage, or be full. The page then works on, and says so. */
const storage = {
  works: true,
  read(name) {
    try {
      return JSON.parse(localStorage.getItem(`undershare-${name}`));
    } catch {
      return null;
    }
  },
  write(name, value) {
    try {
      localStorage.setItem(`undershare-${name}`, JSON.stringify(value));
    } catch {
      this.works = false;
    }
  },
};
