/** Bar charts, as plain elements that the styles draw. */

/** @import { Chance } from "../types.js" */

import { sumOf } from "../lib/client.js";
import { make } from "../lib/dom.js";
import { number, t } from "../lib/words.js";

const MOST_SINGLE_BARS = 100;
const MOST_BARS = 50;
const MOST_LABELS = 8;
const FEW_BARS = 13;

/**
 * @typedef {object} Bar
 * @property {string} label
 * @property {number} value
 * @property {number} [expected] Drawn as a line across the bar.
 * @property {number} width How many totals it stands for.
 * @property {string} title
 */

/**
 * The rows in runs that a chart has room for, one for each bar. Tails too thin to see are left out.
 * @template {Pick<Chance, "total" | "probability">} Row
 * @param {Row[]} rows
 * @param {(row: Row) => boolean} matters Rows to show however unlikely they are.
 * @returns {{from: number, to: number, rows: Row[]}[]}
 */
export function binned(rows, matters = () => false) {
  const peak = rows.reduce((most, { probability }) => Math.max(most, probability), 0);
  const shows = (/** @type {Row} */ row) =>
    rows.length <= MOST_BARS || row.probability > peak / 1000 || matters(row);
  const visible = rows.slice(rows.findIndex(shows), rows.findLastIndex(shows) + 1);
  const count = visible.length <= MOST_SINGLE_BARS ? visible.length : MOST_BARS;
  const edge = (/** @type {number} */ index) => Math.round((index * visible.length) / count);
  return Array.from({ length: count }, (_, index) => {
    const run = visible.slice(edge(index), edge(index + 1));
    return { from: run[0].total, to: run[run.length - 1].total, rows: run };
  });
}

/**
 * Bars of what was observed, each with what was expected.
 * @param {{total: number, probability: number, observed: number, expected: number}[]} rows
 * @param {(total: number) => string} nameOf
 * @returns {Bar[]}
 */
export function comparedBars(rows, nameOf = number) {
  return binned(rows, ({ observed }) => observed > 0).map(({ from, to, rows: run }) => {
    const value = sumOf(run.map(({ observed }) => observed));
    const expected = sumOf(run.map((row) => row.expected));
    const label = nameOf(from);
    const name = from === to ? label : `${label}–${nameOf(to)}`;
    return {
      label,
      value,
      expected,
      width: run.length,
      title: t("compare.bar", { name, observed: value, expected }),
    };
  });
}

/**
 * Round numbers from 0 to just past `top`.
 * @param {number} top
 */
function ticksTo(top) {
  const unit = 10 ** Math.max(0, Math.floor(Math.log10(top / 4)));
  const step = unit * ([1, 2, 5].find((size) => top / (size * unit) <= 4) ?? 10);
  return Array.from({ length: Math.ceil(top / step) + 1 }, (_, index) => index * step);
}

/**
 * A bar's area is its value, so one that stands for fewer totals than the rest is narrower, and no lower.
 * @param {Bar[]} bars
 * @param {string} description For those who cannot see it.
 */
export function drawChart(bars, description, { axis = false } = {}) {
  const usualWidth = sumOf(bars.map(({ width }) => width)) / bars.length;
  const heights = bars.map(({ value, expected = 0, width }) =>
    [value, expected].map((y) => (y * usualWidth) / width),
  );
  const highest = Math.max(...heights.flat()) || 1;
  const ticks = axis ? ticksTo(highest) : [];
  const top = ticks.at(-1) ?? highest;
  const longest = Math.max(...bars.map(({ label }) => label.length));
  const roomForAll = bars.length <= FEW_BARS && longest * bars.length <= 40;
  const every = roomForAll ? 1 : Math.ceil(bars.length / (longest > 3 ? MOST_LABELS / 2 : MOST_LABELS));
  const columns = bars.map(({ label, expected, width, title }, index) => {
    const column = make(
      "span",
      { class: "column", title },
      make("span", { class: "bar" }),
      expected !== undefined && make("span", { class: "expected" }),
      index % every === Math.floor((every - 1) / 2) && make("span", { class: "label" }, label),
    );
    column.style.setProperty("--value", String(heights[index][0] / top));
    column.style.setProperty("--expected", String(heights[index][1] / top));
    column.style.flexGrow = String(width);
    return column;
  });
  const lines = ticks.map((tick) => {
    const line = make("span", { class: "tick" }, make("span", {}, number(tick)));
    line.style.setProperty("--value", String(tick / top));
    return line;
  });
  const look = bars.length > 30 ? "chart dense" : "chart";
  return make("div", { class: look, role: "img", "aria-label": description }, ...columns, ...lines);
}

/**
 * Bars that lie down, each under its name and its figure, for names too long to stand below a column.
 * @param {Pick<Bar, "label" | "value" | "expected">[]} bars
 * @param {(value: number) => string} write
 */
export function drawRows(bars, write) {
  const top = Math.max(...bars.flatMap(({ value, expected = 0 }) => [value, expected])) || 1;
  const rows = bars.map(({ label, value, expected }) => {
    const mark = expected !== undefined && make("span", { class: "expected" });
    const bar = make("span", { class: "bar" }, mark);
    const row = make("li", {}, make("bdi", {}, label), make("b", {}, write(value)), bar);
    row.style.setProperty("--value", String(value / top));
    row.style.setProperty("--expected", String((expected ?? 0) / top));
    return row;
  });
  return make("ol", { class: "outcomes", tabindex: "0", "aria-label": t("score.outcome") }, ...rows);
}
