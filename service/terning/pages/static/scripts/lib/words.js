/** Text and numbers in the page's language. */

/** @import { Params, Remark } from "../types.js" */

import { page } from "./page.js";

const numbers = new Intl.NumberFormat(page.language, { maximumFractionDigits: 2 });
const percents = new Intl.NumberFormat(page.language, { style: "percent", maximumFractionDigits: 2 });
const SMALLEST_PERCENT = 0.0001;

/** English has more than one way to write a date, and the browser knows its visitor's. */
export const dateLocale =
  navigator.languages.find((tag) => tag.startsWith(`${page.language}-`)) ?? page.language;

/** @param {number} value */
export const number = (value) => numbers.format(value);

/** @param {string} key */
export const hasText = (key) => key in page.texts;

/**
 * The text for `key`, or for `key.one` where there is one and `params.count` is 1.
 * @param {string} key
 * @param {Params} params
 */
export function t(key, params = {}) {
  const template = (params.count === 1 && page.texts[`${key}.one`]) || page.texts[key];
  if (template === undefined) throw new Error(`No text for ${key}`);
  return template.replace(/\{(\w+)\}/g, (_, name) => {
    const value = params[name];
    return typeof value === "number" ? number(value) : String(value);
  });
}

/**
 * A probability, never rounded to "impossible" or "certain".
 * @param {number} probability
 * @param {boolean} certain Whether it is known to be one of those.
 */
export function percent(probability, certain = false) {
  if (certain) return percents.format(Math.round(probability));
  if (probability < SMALLEST_PERCENT) return `< ${percents.format(SMALLEST_PERCENT)}`;
  if (probability > 1 - SMALLEST_PERCENT) return `> ${percents.format(1 - SMALLEST_PERCENT)}`;
  return percents.format(probability);
}

/**
 * An error or a notice about a notation, without its readings.
 * @param {Remark} remark
 */
export function explain({ code, params, position, detail }) {
  if (!hasText(`notation.${code}`)) return detail ?? code;
  const cause = t(`notation.${code}`, params);
  return position == null ? cause : `${cause} ${t("remark.position", { character: position + 1 })}`;
}

/**
 * Text as people compare it: without case, punctuation or extra spaces, and with a space at each end.
 * @param {string} text
 */
const plain = (text) => ` ${text.normalize().toLowerCase()} `.replace(/[\s\p{P}\p{Sm}]+/gu, " ");

/** @type {(one: string, other: string) => boolean} */
export const sameWords = (one, other) => plain(one) === plain(other);

/**
 * Whether the text holds one of the phrases, as whole words.
 * @type {(text: string, phrases: string[]) => boolean}
 */
export const mentions = (text, phrases) =>
  phrases.some((phrase) => plain(phrase) !== " " && plain(text).includes(plain(phrase)));

/**
 * The time of day, with the date unless it is today.
 * @param {string | number} when
 */
export function clock(when) {
  const date = new Date(when);
  const today = date.toDateString() === new Date().toDateString();
  return date.toLocaleString(dateLocale, { timeStyle: "short", dateStyle: today ? undefined : "medium" });
}
