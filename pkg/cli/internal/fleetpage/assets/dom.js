// Builds and updates elements. A string only ever becomes a text node or the value of an attribute.

/** @typedef {Node | string | false | undefined} Child */

/**
 * @param {string} tag A tag, then any classes, each after a dot.
 * @param {Record<string, string>} attributes
 * @param {...Child} children
 * @returns {HTMLElement}
 */
export function h(tag, attributes = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  if (classes.length > 0) element.className = classes.join(" ");
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  for (const child of children) if (child) element.append(child);
  return element;
}

/**
 * @param {string} id
 * @returns {HTMLElement}
 */
export function byID(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no element #${id}`);
  return element;
}

/**
 * Gives an element these children. Those that are unchanged stay, and so does a selection in them.
 * @param {string} id
 * @param {Child[]} children
 */
export function fill(id, children) {
  const parent = byID(id);
  const wanted = children.flatMap((child) => (child ? [typeof child === "string" ? new Text(child) : child] : []));
  const present = [...parent.childNodes];
  wanted.forEach((node, i) => {
    if (!present[i]) parent.append(node);
    else if (!present[i].isEqualNode(node)) present[i].replaceWith(node);
  });
  for (const node of present.slice(wanted.length)) node.remove();
}
