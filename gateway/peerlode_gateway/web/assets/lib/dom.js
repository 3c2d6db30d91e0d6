// Builds elements. Strings become text nodes, so nothing that a record holds is ever read as markup.

const SVG = "http://www.w3.org/2000/svg";
let made = 0;

const isAttributes = (value) => value?.constructor === Object;
const nodes = (children) => children.flat(Infinity).filter((child) => child != null && child !== false && child !== "");

function build(create, selector, children) {
  const [tag, ...classes] = selector.split(".");
  const element = create(tag);
  const { class: more, style = {}, ...attributes } = isAttributes(children[0]) ? children.shift() : {};
  if (more) classes.push(...more.split(" "));
  if (classes.length) element.classList.add(...classes);
  for (const [name, value] of Object.entries(style)) element.style.setProperty(name, value);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

/** h("a.button", { href }, "Text", ...). Children may be nested in arrays; null and false are left out. */
export const h = (selector, ...children) => build((tag) => document.createElement(tag), selector, children);

export const svg = (selector, ...children) => build((tag) => document.createElementNS(SVG, tag), selector, children);

export function fill(element, ...children) {
  element.replaceChildren(...nodes(children));
  return element;
}

export const newId = () => `id-${++made}`;

export const button = (label, onclick, kind) => h("button.button", { type: "button", class: kind, onclick }, label);

export const joined = (items, separator) =>
  items.filter((item) => nodes([item]).length).flatMap((item, place) => (place ? [separator, item] : [item]));

/** A link to another site, or plain text unless the address is an http(s) one. */
export function external(address, text = address) {
  if (!/^https?:\/\//i.test(address ?? "") || !URL.canParse(address)) return h("span", text);
  return h("a.external", { href: address, rel: "noopener noreferrer", target: "_blank" }, text);
}
