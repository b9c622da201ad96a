/** Bar charts, as plain elements that the styles draw. */

/** @import { Chance } from "../types.js" */

import { sumOf } from "../lib/client.js";
import { make } from "../lib/dom.js";
import { number, percent, t } from "../lib/words.js";

const MOST_SINGLE_BARS = 100;
const MOST_RANGES = 20;
const MOST_WITH_TAILS = 50;
const MOST_LABELS = 8;
const FEW_BARS = 13;
// What fits side by side on a phone.
const MOST_CHARACTERS = 40;

/**
 * @typedef {object} Bar
 * @property {string} label
 * @property {number} value
 * @property {number} [expected] Drawn as a line across the bar.
 * @property {boolean} [isRange] Whether it stands for several totals.
 * @property {string} title
 */

/**
 * The first of 1, 2, 5, 10, 20 and so on that is no smaller than `least`.
 * @param {number} least
 */
function roundSize(least) {
  const unit = 10 ** Math.floor(Math.log10(least));
  return unit * ([1, 2, 5].find((size) => size * unit >= least) ?? 10);
}

/** @type {(one: number, other: number) => number} */
const commonDivisor = (one, other) => (other === 0 ? one : commonDivisor(other, one % other));

/**
 * Equal ranges along an even axis, one for each bar, and the rows in each. A range of impossible totals has
 * no rows. Tails too thin to see are left out.
 * @template {Pick<Chance, "total" | "probability">} Row
 * @param {Row[]} rows Lowest total first.
 * @param {(row: Row) => boolean} matters Rows to show however unlikely they are.
 * @returns {{from: number, to: number, rows: Row[]}[]}
 */
export function binned(rows, matters = () => false) {
  const peak = rows.reduce((most, { probability }) => Math.max(most, probability), 0);
  const shows = (/** @type {Row} */ row) =>
    rows.length <= MOST_WITH_TAILS || row.probability > peak / 1000 || matters(row);
  const [low, high] = [rows[rows.findIndex(shows)].total, rows[rows.findLastIndex(shows)].total];
  // A long axis goes in the totals' own steps, so that each range of `3*1d100` holds as many as the next.
  const step =
    high - low < MOST_SINGLE_BARS
      ? 1
      : rows.reduce((step, { total }) => commonDivisor(step, Math.abs(total - low)), 0);
  const places = (high - low) / step + 1;
  const size = places <= MOST_SINGLE_BARS ? 1 : roundSize(places / MOST_RANGES);
  // Ranges end on round numbers, unless they fit all the totals exactly.
  const fits = places % size === 0 && low === rows[0].total;
  const before = fits ? 0 : (((Math.floor(low / step) - 1) % size) + size) % size;
  const [start, width] = [low - before * step, size * step];
  const bins = Array.from({ length: Math.ceil((before + places) / size) }, (_, index) => ({
    from: start + index * width,
    to: start + (index + 1) * width - step,
    rows: /** @type {Row[]} */ ([]),
  }));
  for (const row of rows) bins[Math.floor((row.total - start) / width)]?.rows.push(row);
  return bins;
}

/** @param {{from: number, to: number}} range */
export const rangeName = ({ from, to }, nameOf = number) =>
  from === to ? nameOf(from) : `${nameOf(from)}${from < 0 ? ".." : "–"}${nameOf(to)}`;

/**
 * How large a part of `count` something is, in percent.
 * @type {(part: number, count: number) => string}
 */
export const share = (part, count) => percent(part / count, part === 0 || part === count);

/**
 * Bars of what was observed, each with what was expected.
 * @template {{total: number, probability: number, observed: number, expected: number}} Row
 * @param {Row[]} rows
 * @param {(total: number) => string} nameOf
 * @param {(row: Row) => boolean} matters
 * @returns {Bar[]}
 */
export function comparedBars(rows, nameOf = number, matters = ({ observed }) => observed > 0) {
  const count = sumOf(rows.map(({ observed }) => observed));
  return binned(rows, matters).map((bin) => {
    const value = sumOf(bin.rows.map(({ observed }) => observed));
    const expected = sumOf(bin.rows.map((row) => row.expected));
    const label = rangeName(bin, nameOf);
    const title = t("compare.bar", { name: label, observed: value, share: share(value, count), expected });
    return { label, value, expected, isRange: bin.from < bin.to, title };
  });
}

/** @param {Pick<Bar, "value" | "expected">[]} bars */
const highestOf = (bars) => Math.max(...bars.flatMap(({ value, expected = 0 }) => [value, expected])) || 1;

/**
 * Counts on the left and shares on the right. The top is a round share, so that the expected lines stay
 * where they are as the count grows.
 * @param {number} highest
 * @param {number} count What all the bars come to.
 */
function drawAxes(highest, count) {
  const shareStep = roundSize(highest / count / 5);
  const top = Math.ceil(highest / count / shareStep - 1e-9) * shareStep * count;
  /** @type {(look: string, step: number, write: (value: number) => string) => HTMLElement[]} */
  const axis = (look, step, write) =>
    Array.from({ length: Math.floor(top / step + 1e-9) + 1 }, (_, index) => {
      const line = make("span", { class: look }, make("span", {}, write(index * step)));
      line.style.setProperty("--value", String((index * step) / top));
      return line;
    });
  const counts = axis("tick", roundSize(Math.max(1, top / 5)), number);
  const shares = axis("share", shareStep * count, (value) => share(Number(value.toFixed(6)), count));
  return { top, lines: [...counts, ...shares] };
}

/**
 * @param {Bar[]} bars
 * @param {string} description For those who cannot see it.
 * @param {number} [count] What all the bars come to. With it, the chart has axes and figures.
 */
export function drawChart(bars, description, count) {
  const highest = highestOf(bars);
  const { top, lines } = count ? drawAxes(highest, count) : { top: highest, lines: [] };
  const longest = Math.max(...bars.map(({ label }) => label.length));
  const few = bars.length <= FEW_BARS;
  const roomForAll = few && longest * bars.length <= MOST_CHARACTERS;
  // A range cannot be told from its neighbours' labels, so each has its own, on end if need be.
  const onEnd = !roomForAll && (few || bars[0].isRange);
  const every =
    roomForAll || onEnd ? 1 : Math.ceil(bars.length / (longest > 3 ? MOST_LABELS / 2 : MOST_LABELS));
  const columns = bars.map(({ label, value, expected = 0, title }, index) => {
    const column = make(
      "span",
      { class: "column", title },
      make("span", { class: "bar" }),
      expected > 0 && make("span", { class: "expected" }),
      count && few
        ? make("span", { class: "figure" }, make("b", {}, number(value)), share(value, count))
        : null,
      index % every === Math.floor((every - 1) / 2) && make("span", { class: "label" }, label),
    );
    column.style.setProperty("--value", String(value / top));
    column.style.setProperty("--expected", String(expected / top));
    return column;
  });
  const chart = make("div", { class: "chart", role: "img", "aria-label": description }, ...columns, ...lines);
  chart.classList.toggle("dense", bars.length > 30);
  chart.classList.toggle("on-end", onEnd);
  chart.style.setProperty("--longest", String(longest));
  return chart;
}

/**
 * Bars that lie down, each under its name and its figure, for names too long to stand below a column.
 * @param {Pick<Bar, "label" | "value" | "expected">[]} bars
 * @param {(value: number) => string} write
 */
export function drawRows(bars, write) {
  // With room to spare, the expected lines stay where they are while the bars settle.
  const top = Math.max(highestOf(bars), ...bars.map(({ expected = 0 }) => 1.5 * expected));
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
