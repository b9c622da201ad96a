/** Rows for a spreadsheet, laid out as the server's tables are. */

/** @import { Result } from "../lib/client.js" */
/** @import { Thrown } from "../types.js" */

import { signedTerms } from "../../../client/dice/marks.js";
import { parseCanonical, sumOf } from "../lib/client.js";
import { page } from "../lib/page.js";
import { t } from "../lib/words.js";

/** @typedef {(string | number)[][]} Sheet */

const DECIMAL_COMMA = (0.5).toLocaleString(page.language).includes(",");
const FORMULA = /^\s*[-+=@－＋＝＠]/;

/**
 * Which die of a round stands in each column. A term has as many columns as its longest round needs,
 * so that explosions shift no other term's dice.
 * @param {string} notation
 * @param {Result[]} results
 */
export function dieColumns(notation, results) {
  const numbers = { die: 0, count_die: 0 };
  return signedTerms(parseCanonical(notation).tree).flatMap(({ sign }, term) => {
    const kind = sign === 0 ? "count_die" : "die";
    const width = results.reduce((most, { per_term }) => Math.max(most, per_term[term]), 0);
    return Array.from({ length: width }, (_, index) => ({
      heading: t(`sheet.${kind}`, { number: String(++numbers[kind]) }),
      counting: sign === 0,
      /** @param {Result} round */
      positionIn({ per_term }) {
        if (index >= per_term[term]) return null;
        let position = index;
        for (let earlier = 0; earlier < term; earlier++) position += per_term[earlier];
        return position;
      },
    }));
  });
}

/**
 * One row for each round and one column for each die, under a row of headings.
 * @param {Result[]} results
 * @param {Pick<Thrown, "notation" | "faces" | "landed">} roll
 * @returns {Sheet}
 */
export function roundsSheet(results, { notation, faces, landed }) {
  const columns = dieColumns(notation, results);
  const counts = columns.filter(({ counting }) => counting);
  const drops = results.some(({ dropped }) => dropped.length > 0);
  // Named faces have no sum.
  const wanted = [drops, !faces, !faces, landed];
  const last = ["die.dropped", "score.sum", "score.total", "score.outcome"].filter((_, at) => wanted[at]);
  const rows = results.map((round, index) => {
    const { dice, dropped, total } = round;
    // The dice of a rolled count are not added.
    const apart = counts
      .flatMap(({ positionIn }) => positionIn(round) ?? [])
      .filter((position) => !dropped.includes(position));
    const sum = round.sum - sumOf(apart.map((position) => dice[position]));
    const cells = columns.map(({ positionIn }) => {
      const position = positionIn(round);
      return position === null ? "" : (faces?.[dice[position] - 1] ?? dice[position]);
    });
    // In brackets, or a spreadsheet would take `3 4 5` for a date.
    const left = dropped.length > 0 ? `[${dropped.map((position) => dice[position]).join(" ")}]` : "";
    return [index + 1, ...cells, ...[left, sum, total, landed?.[index] ?? ""].filter((_, at) => wanted[at])];
  });
  return [
    [t("sheet.round"), ...columns.map(({ heading }) => heading), ...last.map((key) => t(key))],
    ...rows,
  ];
}

/**
 * @param {Sheet} sheet
 * @param {string} separator
 */
function linesOf(sheet, separator) {
  /** @param {string | number} cell */
  const write = (cell) => {
    if (typeof cell === "number") return DECIMAL_COMMA ? String(cell).replace(".", ",") : cell;
    const text = FORMULA.test(cell) ? `'${cell}` : cell;
    return text.includes(separator) || /["\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  };
  return sheet.map((row) => row.map(write).join(separator));
}

/**
 * A notation as part of a file's name.
 * @param {string} notation
 */
export const inFileName = (notation) => notation.replace(/[^\w+-]/g, "_").slice(0, 40);

/** @param {Sheet} sheet */
export const asTabs = (sheet) => `${linesOf(sheet, "\t").join("\n")}\n`;

/**
 * The sheet as a file. Where the comma is the decimal sign, spreadsheets expect semicolons, and a byte-order
 * mark for æ, ø and å.
 * @param {Sheet} sheet
 */
export function asCsv(sheet) {
  const text = `${linesOf(sheet, DECIMAL_COMMA ? ";" : ",").join("\r\n")}\r\n`;
  return new Blob([DECIMAL_COMMA ? "\uFEFF" : "", text], { type: "text/csv" });
}
