/** What the browser keeps. Where storage is blocked or full, a value lasts as long as the page. */

import { page } from "./page.js";

/** @template T */
export class Stored {
  #initial;
  /** @type {{value: T} | null} What the storage would not take. It goes before the older value that is there. */
  #refused = null;

  /**
   * @param {string} name
   * @param {T} initial
   * @param {"localStorage" | "sessionStorage"} area
   */
  constructor(name, initial, area = "localStorage") {
    // The root tells apart two services that share a host.
    this.key = `terning:${page.root}/${name}`;
    this.area = area;
    this.#initial = initial;
  }

  /** @returns {T} */
  get() {
    if (this.#refused) return this.#refused.value;
    try {
      return JSON.parse(window[this.area].getItem(this.key) ?? "null") ?? this.#initial;
    } catch {
      return this.#initial;
    }
  }

  /** @param {T} value */
  set(value) {
    try {
      if (value === null) window[this.area].removeItem(this.key);
      else window[this.area].setItem(this.key, JSON.stringify(value));
      this.#refused = null;
    } catch {
      this.#refused = { value };
    }
  }
}

/**
 * A value kept with this page's entry in the tab's history. A reload and Back find it again, and a new visit
 * does not. Unlike storage, it has room for a million dice, and works in a sandboxed frame.
 * @template T
 */
export class Bookmarked {
  /** @type {T | null} */
  #value;
  #unwritten = false;

  /** @param {string} name */
  constructor(name) {
    this.name = name;
    this.#value = history.state?.[name] ?? null;
    for (const leaving of ["focusout", "visibilitychange", "beforeunload"])
      addEventListener(leaving, () => this.flush());
  }

  get() {
    return this.#value;
  }

  /** @param {T | null} value */
  set(value) {
    this.setLater(value);
    this.flush();
  }

  /**
   * Set a value too large to copy at every keystroke. It is written when the visitor leaves the field or the page.
   * @param {T | null} value
   */
  setLater(value) {
    [this.#value, this.#unwritten] = [value, true];
  }

  flush() {
    if (this.#unwritten) rewriteEntry({ ...history.state, [this.name]: this.#value });
    this.#unwritten = false;
  }
}

/**
 * Change the address, and keep what is bookmarked.
 * @param {string} address
 */
export const setAddress = (address) => rewriteEntry(history.state, address);

/**
 * @param {unknown} state
 * @param {string} [address]
 */
function rewriteEntry(state, address) {
  try {
    history.replaceState(state, "", address);
  } catch {
    // Browsers limit how large an entry is, and how often it changes. The next change tries again.
  }
}
