/**
 * Building and changing the page. Elements are made from nodes, never from markup, so users' text stays text.
 * `fill`, `show` and `bringIntoView` can move things, so they wait while a control is pressed.
 */

import { steadily } from "./steady.js";

/** @typedef {Node | string | null | undefined | false} Child Anything but a node or some text is left out. */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {Child[]} children
 */
export function make(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  fill(element, ...children);
  return element;
}

/**
 * @param {Element} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  const present = /** @type {(Node | string)[]} */ (children.filter(Boolean));
  const replace = () => element.replaceChildren(...present);
  if (element.isConnected) steadily(replace);
  else replace();
}

/**
 * @param {Element} element
 * @param {unknown} shown
 */
export const show = (element, shown) => steadily(() => element.toggleAttribute("hidden", !shown));

/**
 * @param {string} id
 * @returns {HTMLElement}
 */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`The page has no #${id}`);
  return element;
}

/** @param {string} id */
export const inputById = (id) => /** @type {HTMLInputElement} */ (byId(id));

/** @param {string} selector */
export const all = (selector) => /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);

/**
 * Scroll no further than it takes to show all of an element.
 * @param {Element | null} element
 */
export const bringIntoView = (element) => steadily(() => element?.scrollIntoView({ block: "nearest" }));

/**
 * @param {string} text
 * @param {() => unknown} action
 * @param {Record<string, string>} attributes
 */
export function button(text, action, attributes = {}) {
  const element = make("button", { type: "button", class: "button small", ...attributes }, text);
  element.addEventListener("click", action);
  return element;
}

/**
 * A drawing from the page's sprite.
 * @param {string} name
 */
export function symbol(name, className = "icon") {
  const namespace = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(namespace, "svg");
  svg.setAttribute("class", className);
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(namespace, "use")).setAttribute("href", `#i-${name}`);
  return svg;
}

/**
 * A table whose first column names each row.
 * @param {string[]} headings
 * @param {Child[][]} rows
 */
export function table(headings, rows) {
  const line = (/** @type {Child[]} */ [first, ...rest]) =>
    make("tr", {}, make("th", { scope: "row" }, first), ...rest.map((cell) => make("td", {}, cell)));
  return make(
    "table",
    {},
    make("thead", {}, make("tr", {}, ...headings.map((heading) => make("th", { scope: "col" }, heading)))),
    make("tbody", {}, ...rows.map(line)),
  );
}

/**
 * Handle a form in script, one submission at a time, so that a double click acts once.
 * @param {string} id
 * @param {() => Promise<unknown>} action
 */
export function onSubmit(id, action) {
  let busy = false;
  byId(id).addEventListener("submit", (event) => {
    event.preventDefault();
    if (busy) return;
    busy = true;
    action().finally(() => {
      busy = false;
    });
  });
}

/**
 * Act once for each press of a button, and not again for the second half of a double click.
 * @param {HTMLElement} element
 * @param {() => unknown} action
 */
export function onPress(element, action) {
  element.addEventListener("click", ({ detail }) => detail <= 1 && action());
}
