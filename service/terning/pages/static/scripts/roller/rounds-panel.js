/** Many rounds, as a table or as lines of text. Only some are drawn; a copy or a download has them all. */

/** @import { Result } from "../lib/client.js" */
/** @import { Thrown } from "../types.js" */

import { linesOf, resultText } from "../dice/round.js";
import { asCsv, asTabs, dieColumns, inFileName, roundsSheet } from "../dice/sheet.js";
import { parseCanonical } from "../lib/client.js";
import { all, byId, fill, make, show, table } from "../lib/dom.js";
import { copy, download } from "../lib/take-away.js";
import { number, t } from "../lib/words.js";

const MOST_ROWS = 100;
const MOST_COLUMNS = 12;

let asText = false;

/**
 * A row for each round. What it came to stands before its dice, so that it is in sight however many they are.
 * @param {Thrown} roll
 * @param {Result[]} results
 */
function drawTable({ notation, faces, landed }, results) {
  const isTest = parseCanonical(notation).tree.type === "test";
  const everyColumn = dieColumns(notation, results);
  const columns = everyColumn.slice(0, MOST_COLUMNS);
  const gap = everyColumn.length > columns.length ? ["…"] : [];
  const rows = results.map((round, index) => [
    number(index + 1),
    ...(faces
      ? []
      : [make("b", {}, isTest ? resultText({ notation, results }, index) : number(round.total))]),
    ...(landed ? [make("bdi", { class: "outcome" }, landed[index])] : []),
    ...columns.map(({ positionIn }) => {
      const position = positionIn(round);
      if (position === null) return "";
      const value = faces?.[round.dice[position] - 1] ?? String(round.dice[position]);
      return round.dropped.includes(position) ? make("s", { title: t("die.dropped") }, value) : value;
    }),
    ...gap,
  ]);
  const first = [...(faces ? [] : [t("score.total")]), ...(landed ? [t("score.outcome")] : [])];
  return table([t("sheet.round"), ...first, ...columns.map(({ heading }) => heading), ...gap], rows);
}

/**
 * @param {Thrown} roll
 * @param {Result[]} results
 */
function lines(roll, results) {
  const outcome = (/** @type {number} */ index) => (roll.landed ? `: ${roll.landed[index]}` : "");
  return linesOf(roll, results)
    .map((line, index) => `${line}${outcome(index)}\n`)
    .join("");
}

/** @param {Thrown} [roll] */
export function showRounds(roll) {
  const results = roll?.results ?? [];
  const count = results.length;
  show(byId("rounds-panel"), count > 1);
  if (!roll || count < 2) return fill(byId("rounds-rows"));

  const drawn = results.slice(0, MOST_ROWS);
  fill(byId("rounds-title"), t("rounds.title", { count }));
  fill(byId("rounds-rows"), asText ? make("pre", {}, lines(roll, drawn)) : drawTable(roll, drawn));
  fill(byId("rounds-note"), count > drawn.length && t("rounds.some", { shown: drawn.length, count }));
  for (const view of all("[data-view]")) {
    const isText = view.dataset.view === "text";
    view.setAttribute("aria-pressed", String(isText === asText));
    view.onclick = () => {
      asText = isText;
      showRounds(roll);
    };
  }

  const sheet = () => roundsSheet(results, roll);
  const name = `terning-${count}x${inFileName(roll.notation)}`;
  byId("copy-rounds").onclick = () =>
    copy(asText ? lines(roll, results) : asTabs(sheet()), byId("copy-rounds"));
  byId("download-rounds").onclick = () => {
    if (asText) download(new Blob([lines(roll, results)], { type: "text/plain" }), `${name}.txt`);
    else download(asCsv(sheet()), `${name}.csv`);
  };
}
