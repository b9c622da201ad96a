/** A table of outcomes, as people paste it from a book or a spreadsheet. It imports nothing, so Node can test it. */

/** @import { Band, Params } from "../types.js" */

/**
 * @typedef {object} Fault
 * @property {string} code The end of a `field.bands.*` key.
 * @property {Params} [params]
 *
 * @typedef {object} Table
 * @property {Band[]} bands
 * @property {string} [dice] The notation that its heading names, or that its rows make clear.
 * @property {Fault} [fault]
 *
 * @typedef {Band & {cells: string[], dash?: boolean}} Row With `dash`, it was written as `6-`.
 */

const MOST_CHARACTERS = 50_000;
const MOST_LINES = 1000;
const USUAL_SIDES = [4, 6, 8, 10, 12, 20];

const { raw } = String;
const NUMBER = raw`[-+–]?\d{1,15}(?![\p{L}\d])%?`;
const LESS = "less|lower|fewer|below|under|worse|mindre|lavere|derunder";
const MORE = "more|higher|greater|above|over|up|better|mere?|højere|høyere|derover|opp?";
const OR = " (?:or|and|eller|og) ";
// A dash with a space on one side only is a sign or a separator, as in `1 -2 to hit`.
const TOTALS = [
  raw`(?<from>${NUMBER})(?:[-–—]+|\.\.\.?|…| (?:[-–—]+|\.\.|to|til) )(?<to>${NUMBER})`,
  raw`(?<before><=?|>=?|[≤≥]|\.\.|up to|opp? til) ?(?<limit>${NUMBER})`,
  raw`(?<only>${NUMBER})(?:(?<less>${OR}(?:${LESS})\b)|(?<more>\+|\.\.(?!\.)|${OR}(?:${MORE})\b)|(?<dash>[-–—]))?`,
].join("|");
const SEPARATOR = raw`[.):]? ?(?<delimiter>[\t;,|])|[.):=](?!\d)|:| [-–—=:→](?= )| |$|(?<=[-+–—])`;
const ROW = new RegExp(
  raw`^(?:[\t;,|] ?)*(?:[-*•] )?["*_([']*(?:${TOTALS})["*_\]]*(?:${SEPARATOR})(?<rest>.*)`,
  "iu",
);
const TOTALS_LAST = new RegExp(raw`^(.+?)(?:[\t;,|:] ?| )"?(${TOTALS})[\t;,|" ]{0,9}$`, "iu");
const HEADING_DICE = /(?<![\p{L}\d])(\d*)[dtw](\d+|%|f)((?: ?[-+] ?(?:\d*[dtw])?\d+)*)(?![\p{L}\d])/iu;
const QUOTED_CELL = /(?<=^[^:\n]{0,200}[\t;,])"(?:[^"]|"")*"(?=[\t;,]|$)/gm;
const LISTED_TOTALS = /^\d+(?:(?:, ?|\/| (?:or|eller) )\d+)+(?=[ \t:]+\D)/;
const NEXT_COLUMN = / (\d+(?:[-–—]\d+)?)[.):]? (?=\p{Lu})/gu;
const BLANK = /^[-–—=_:+*\s;,|"]*$/;

/**
 * Other ways to lay out rows. Each gives its rows, and is taken only if their totals run on without a break.
 * @type {((row: Row) => (Row | null)[])[]}
 */
const LAYOUTS = [
  // From, to, name.
  ({ min, max, cells: [to, ...cells] }) => [
    min === max && /^-?\d+$/.test(to) ? rowOf(`${min}..${to}: ${cells.join(", ")}`) : null,
  ],
  // Totals, name, totals, name: a long table set in columns.
  ({ cells: [name, ...others], ...row }) => [
    { ...row, name, cells: [name] },
    ...others.flatMap((cell, at) => (at % 2 ? [] : [rowOf(`${cell}: ${others[at + 1] ?? ""}`)])),
  ],
];

/**
 * @param {string} text
 * @param {{bands: number, bandLength: number}} limits
 * @returns {Table}
 */
export function readTable(text, limits) {
  if (text.trim() === "") return { bands: [] };
  if (text.length > MOST_CHARACTERS || (text.match(/\w.*/g) ?? []).length > MOST_LINES)
    return { bands: [], fault: { code: "count" } };
  const lines = linesOf(text);
  const { heading, rows, stray } = ownRows(lines) ?? pastedRows(lines);
  const layouts = rows.some(({ cells }) => cells.length > 1) ? LAYOUTS : [];
  const other = layouts.map((layout) => rows.flatMap(layout)).find(runsOn);
  const bands = withOpenEnd(other ?? rows).map(({ min, max, name }) => ({
    ...(min !== undefined && { min }),
    ...(max !== undefined && { max }),
    name,
  }));
  const fault = stray ? { code: "stray", params: { line: stray.slice(0, 40) } } : faultIn(bands, limits);
  return fault ? { bands: [], fault } : { bands, dice: diceFor(heading, bands) };
}

/**
 * Lines with plain spaces and signs. A quoted cell's own line breaks make none.
 * @param {string} text
 */
function linesOf(text) {
  const lines = text
    .replace(/[\ufeff\u200b\u00ad]/g, "")
    .replace(/\r\n?|[\v\f\u0085\u2028\u2029]/g, "\n")
    .replace(/[^\S\t\n]+/g, " ")
    .replace(/[\u2010-\u2012\u2212]/g, "-")
    .replace(QUOTED_CELL, (cell) => cell.replace(/\s+/g, " "))
    .split("\n")
    .map((line) => line.trim().replace(LISTED_TOTALS, asRange));
  // Where every row is as `2 - 3 wolves` and they count up by one, that dash makes no range.
  const listed = lines.filter(rowOf).map((line) => Number(/^(\d+) [-–—] /.exec(line)?.[1]));
  const isList = listed.every((total, at) => total === listed[0] + at);
  return isList ? lines.map((line) => line.replace(/^(\d+) [-–—] /, "$1: ")) : lines;
}

/**
 * The rows, if each line is one row as `tableText` writes it. Nothing is then guessed, so a link's table stays whole.
 * @type {(lines: string[]) => ReturnType<typeof rowsIn> | null}
 */
function ownRows(lines) {
  const written = lines.filter(Boolean);
  const rows = written.flatMap((line) => {
    const row = rowOf(line);
    // More totals with a colon may begin a second column.
    return row && rowText(row) === line && !/\d: /.test(row.name) ? [row] : [];
  });
  return rows.length === written.length ? { heading: "", rows } : null;
}

/** @param {string[]} pasted */
function pastedRows(pasted) {
  const lines = withColumnsParted(pasted);
  return rowsIn(lines.filter(rowOf).length > 1 ? lines : lines.map(totalsFirst));
}

/**
 * `1,2` and `3 or 4` as ranges, if they count up by one.
 * @param {string} listed
 */
function asRange(listed) {
  const totals = listed.split(/\D+/).map(Number);
  return totals.every((total, at) => total === totals[0] + at) ? `${totals[0]}-${totals.at(-1)}` : listed;
}

/**
 * A book's columns, with only spaces between, each on a line of its own if their totals then run on.
 * @param {string[]} lines
 */
function withColumnsParted(lines) {
  const parted = lines.flatMap((line) =>
    rowOf(line) ? line.replace(NEXT_COLUMN, "\n$1 ").split("\n") : line,
  );
  return parted.length > lines.length + 1 && runsOn(parted.map(rowOf).filter(Boolean)) ? parted : lines;
}

/** @param {string} line */
const totalsFirst = (line) =>
  line.replace(TOTALS_LAST, (_, name, totals) => `${totals}\t${name.replace(/^\||[;,|:]$/g, "")}`);

/**
 * The rows, the text above them, and the first line below that is neither a row nor the rest of one.
 * @param {string[]} lines
 */
function rowsIn(lines) {
  /** @type {Row[]} */
  const rows = [];
  let heading = "";
  for (const [at, line] of lines.entries()) {
    if (BLANK.test(line)) continue;
    const [row, last] = [rowOf(line), rows.at(-1)];
    // A wrapped line may begin with a number, as in `20 gold pieces`, between rows that run on without it.
    const isWrapped = row && last && /^\p{Ll}/u.test(row.name) && runsOn([last, rowOf(lines[at + 1] ?? "")]);
    if (row && !isWrapped) rows.push(row);
    else if (!last) heading = `${line}\n${heading}`;
    else if (last.name && (BLANK.test(lines[at - 1]) || /\t|\||\S;\S|[;,]{2}/.test(line)))
      return { heading, rows, stray: line };
    else last.name = `${last.name} ${line}`.trim();
  }
  return { heading, rows };
}

/**
 * @param {string} line
 * @returns {Row | null}
 */
function rowOf(line) {
  const found = ROW.exec(line)?.groups;
  if (!found) return null;
  const { delimiter, rest, dash } = found;
  const cells = delimiter ? cellsOf(rest, delimiter) : [rest.trim()];
  return { ...endsOf(found), name: cells.join(", "), cells, dash: Boolean(dash) };
}

/**
 * @param {Record<string, string>} found The groups of `TOTALS`.
 * @returns {Omit<Band, "name">}
 */
function endsOf({ from, to, before, limit, only, less, more }) {
  const read = (/** @type {string} */ digits) => Number.parseInt(digits.replace("–", "-"), 10) + 0;
  // Percentile dice show 100 as 00, and a d10 its 10 as 0.
  const high = (/** @type {string} */ digits) =>
    /^0+%?$/.test(digits) ? 10 ** digits.replace("%", "").length : read(digits);
  if (from) return { min: read(from), max: read(from) > 0 ? high(to) : read(to) };
  if (before && /[>≥]/.test(before)) return { min: read(limit) + Number(before === ">") };
  if (before) return { max: read(limit) - Number(before === "<") };
  const total = only.startsWith("00") ? high(only) : read(only);
  return { min: less ? undefined : total, max: more ? undefined : total };
}

/**
 * The cells that hold anything, without their quotes.
 * @param {string} text
 * @param {string} delimiter
 */
function cellsOf(text, delimiter) {
  const cell = new RegExp(raw` ?"((?:[^"]|"")*)" ?(?=[${delimiter}]|$)|(?:\\\||[^${delimiter}])+`, "g");
  return [...text.matchAll(cell)]
    .map(([plain, quoted]) => (quoted?.replaceAll('""', '"') ?? plain.replaceAll("\\|", "|")).trim())
    .filter(Boolean);
}

/**
 * The rows, with one such as `6-` open at the table's end. Where every row has a dash, it only precedes the name.
 * @param {Row[]} rows
 */
function withOpenEnd(rows) {
  const sorted = inOrder(rows);
  if (sorted.slice(1, -1).some(({ dash }) => dash)) return rows;
  return rows.map((row) => {
    if (row.dash && row === sorted[0]) return { ...row, min: undefined };
    return row.dash && row === sorted.at(-1) ? { ...row, max: undefined } : row;
  });
}

/** @type {<B extends Band>(bands: B[]) => B[]} */
const inOrder = (bands) => [...bands].sort((a, b) => (a.min ?? -Infinity) - (b.min ?? -Infinity) || 0);

/**
 * @param {(Row | null)[]} rows
 * @returns {rows is Row[]}
 */
function runsOn(rows) {
  if (!rows.every((row) => row?.name)) return false;
  const sorted = inOrder(/** @type {Row[]} */ (rows));
  return sorted.slice(1).every(({ min }, at) => min === Number(sorted[at].max) + 1);
}

/**
 * @param {Band[]} bands
 * @param {{bands: number, bandLength: number}} limits
 * @returns {Fault | undefined}
 */
function faultIn(bands, limits) {
  if (bands.length < 2 || bands.length > limits.bands) return { code: "count" };
  const sorted = inOrder(bands);
  for (const [at, band] of sorted.entries()) {
    const { min = -Infinity, max = Infinity, name } = band;
    const [row, before] = [totalsOf(band), sorted[at - 1]];
    if (min > max) return { code: "backwards", params: { row } };
    if (!name || [...name].length > limits.bandLength) return { code: "name", params: { row } };
    if (before && min <= (before.max ?? Infinity)) {
      const total = band.min ?? Math.min(max, before.max ?? Infinity);
      return { code: "overlap", params: { one: rowText(before), other: rowText(band), total } };
    }
  }
}

/**
 * @param {string} heading The line nearest to the rows comes first.
 * @param {Band[]} bands
 */
function diceFor(heading, bands) {
  const sorted = inOrder(bands);
  const [low, high] = [sorted[0].min ?? NaN, sorted[sorted.length - 1].max ?? NaN];
  const [, count, sides, added] = HEADING_DICE.exec(heading.replaceAll("%", "100")) ?? [];
  const named =
    sides && `${count || 1}d${sides.toUpperCase()}${added.replaceAll(" ", "").replace(/[dtw]/gi, "d")}`;
  // A d66 is a d6 for each digit, and a d10 or d100 may be numbered from 0.
  const ends = bands.flatMap(({ min, max }) => [min, max]);
  if (low === 11 && high === 66 && ends.every((end) => /^[1-6]{2}$/.test(String(end))))
    return !named || named === "1d66" ? "10*1d6+1d6" : named;
  if (low === 0 && (named ? named === `1d${high + 1}` : [9, 99].includes(high))) return `1d{0..${high}}`;
  if (named) return named;
  if (low === 1 && high > 1) return `1d${high}`;
  return low > 1 && low < 5 && USUAL_SIDES.includes(high / low) ? `${low}d${high / low}` : undefined;
}

/**
 * A row's totals as a book has them.
 * @param {Band} band
 */
function totalsOf({ min, max }) {
  if (min === undefined) return `≤${max}`;
  if (max === undefined) return `${min}+`;
  return min === max ? String(min) : `${min}${min < 0 || max < 0 ? ".." : "–"}${max}`;
}

/** @param {Band} band */
const rowText = (band) => `${totalsOf(band)}: ${band.name}`;

/**
 * Text that `readTable` reads as these bands.
 * @param {Band[]} bands
 */
export const tableText = (bands) => bands.map(rowText).join("\n");
