/** Tables of totals: a row for each possible one, and the figures that sum them up. */

import { byId, fill, make, table } from "../lib/dom.js";
import { number, t } from "../lib/words.js";

const MOST_ROWS = 500;

/**
 * A row for each figure, with its name and its value in each column. A hair below 0 is written as 0.
 * @param {Record<string, number>[]} columns
 */
export const figureRows = (...columns) =>
  Object.keys(columns[0]).map((name) => [
    t(`figure.${name}`),
    ...columns.map((figures) => number(Number(figures[name].toFixed(2)) || 0)),
  ]);

/**
 * Put a table of the rows around the likeliest in a fold. It is drawn only once that is opened.
 * @template {{probability: number}} Row
 * @param {string} id Of a `details` element.
 * @param {string[]} headings
 * @param {Row[]} rows
 * @param {(row: Row, index: number) => string[]} cells
 */
export function offerTable(id, headings, rows, cells) {
  const details = /** @type {HTMLDetailsElement} */ (byId(id));
  const draw = () => {
    if (!details.open) return;
    const peak = rows.reduce(
      (best, row, index) => (row.probability > rows[best].probability ? index : best),
      0,
    );
    const start = Math.max(0, Math.min(peak - MOST_ROWS / 2, rows.length - MOST_ROWS));
    const drawn = rows.slice(start, start + MOST_ROWS);
    const note = t("table.some_totals", { shown: drawn.length, count: rows.length });
    fill(
      byId(`${id}-rows`),
      table(
        headings,
        drawn.map((row, index) => cells(row, start + index)),
      ),
      drawn.length < rows.length && make("p", { class: "note" }, note),
    );
  };
  details.ontoggle = draw;
  draw();
}
