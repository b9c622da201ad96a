/** Observed against expected. It is worked out here, from the dice that this browser has checked. */

/** @import { Result } from "../lib/client.js" */
/** @import { Chance, Thrown } from "../types.js" */

import { compare } from "../dice/fit.js";
import { outcomeOdds } from "../dice/odds.js";
import { asCsv, asTabs } from "../dice/sheet.js";
import { parseCanonical, sumOf } from "../lib/client.js";
import { byId, fill, show } from "../lib/dom.js";
import { Failure } from "../lib/problems.js";
import { keepTrying } from "../lib/retrying.js";
import { copy, download } from "../lib/take-away.js";
import { number, percent, t } from "../lib/words.js";
import { comparedBars, drawChart, drawRows } from "./chart.js";
import { oddsOf } from "./odds-source.js";
import { offerTable } from "./totals-table.js";

/**
 * @typedef {object} Experiment
 * @property {number[]} seen
 * @property {Pick<Chance, "total" | "probability">[]} distribution
 * @property {number} [mean]
 * @property {string[]} [names] What the numbers from 0 stand for, where they are no totals.
 * @property {string} [kind] The key of the word for what is counted.
 */

/**
 * @param {Thrown} roll
 * @param {Result[]} results
 * @param {boolean} device
 * @returns {Promise<Experiment>}
 */
async function experimentOf({ notation, faces, bands, landed }, results, device) {
  if (bands && landed) {
    const outcomes = outcomeOdds(bands, await oddsOf(notation, device));
    const names = outcomes.map(({ name }) => name);
    const distribution = outcomes.map(({ probability }, total) => ({ total, probability }));
    return { seen: landed.map((name) => names.indexOf(name)), distribution, names, kind: "score.outcome" };
  }
  if (!faces) return { seen: results.map(({ total }) => total), ...(await oddsOf(notation, device)) };
  const [{ unique, count }] = parseCanonical(notation).terms;
  if (unique && count > 1) throw new Failure(t("compare.not_independent"));
  const names = [...new Set(faces)];
  const places = faces.map((name) => names.indexOf(name));
  const distribution = names.map((name, total) => ({
    total,
    probability: faces.filter((face) => face === name).length / faces.length,
  }));
  const seen = results.flatMap(({ dice }) => dice.map((value) => places[value - 1]));
  return { seen, distribution, names, kind: "compare.face" };
}

/**
 * @param {Thrown | undefined} roll
 * @param {boolean} device Whether nothing may be sent.
 */
export function showComparison(roll, device = false) {
  const results = roll?.results ?? [];
  show(byId("comparison"), results.length > 1);
  show(byId("comparison-body"), false);
  const read = async () => (roll && results.length > 1 ? experimentOf(roll, results, device) : null);
  keepTrying(byId("comparison-note"), read, (experiment) => experiment && draw(experiment));
}

/** @param {Experiment} experiment */
function draw({ seen, distribution, mean, names, kind = "score.total" }) {
  const { rows, pValue, verdict } = compare(seen, distribution);
  const nameOf = (/** @type {number} */ total) => names?.[total] ?? number(total);
  const headings = [t(kind), t("compare.observed"), t("compare.expected")];
  show(byId("comparison-body"), true);
  const bars = comparedBars(rows, nameOf);
  const byOutcome = kind === "score.outcome";
  const counts = () =>
    rows.map(({ total, observed, expected }) => ({ label: nameOf(total), value: observed, expected }));
  fill(
    byId("comparison-chart"),
    byOutcome ? drawRows(counts(), number) : drawChart(bars, t("compare.chart"), { axis: true }),
  );
  fill(byId("comparison-across"), !byOutcome && headings[0]);

  byId("verdict").dataset.verdict = verdict;
  fill(byId("verdict-title"), t(`verdict.${verdict}`));
  const tooFew = verdict === "too_few" || pValue === null;
  fill(
    byId("verdict-text"),
    tooFew ? t("compare.too_few") : t("compare.chance", { percent: percent(pValue) }),
  );
  fill(
    byId("means"),
    mean !== undefined && t("compare.means", { observed: sumOf(seen) / seen.length, expected: mean }),
  );

  offerTable("comparison-table", headings, rows, (row) => [
    nameOf(row.total),
    number(row.observed),
    number(row.expected),
  ]);
  const sheet = () => [
    headings,
    ...rows.map(({ total, observed, expected }) => [
      names?.[total] ?? total,
      observed,
      Number(expected.toFixed(4)),
    ]),
  ];
  byId("copy-comparison").onclick = () => copy(asTabs(sheet()), byId("copy-comparison"));
  byId("download-comparison").onclick = () => download(asCsv(sheet()), "terning-observed-expected.csv");
}
