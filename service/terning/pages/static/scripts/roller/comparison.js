/** Observed against expected. It is worked out here, from the dice that this browser has checked. */

/** @import { Result } from "../lib/client.js" */
/** @import { Chance, Odds, Thrown } from "../types.js" */

import { canJudge, compare } from "../dice/fit.js";
import { figuresOf, outcomeOdds } from "../dice/odds.js";
import { written } from "../dice/shape.js";
import { asCsv, asTabs } from "../dice/sheet.js";
import { parseCanonical } from "../lib/client.js";
import { bringIntoView, button, byId, fill, inputById, show, table } from "../lib/dom.js";
import { page } from "../lib/page.js";
import { Failure } from "../lib/problems.js";
import { keepTrying } from "../lib/retrying.js";
import { copy, download } from "../lib/take-away.js";
import { number, percent, t } from "../lib/words.js";
import { comparedBars, drawChart, drawRows, share } from "./chart.js";
import { oddsOf } from "./odds-source.js";
import { figureRows, offerTable } from "./totals-table.js";

// With fewer rounds, as for six ability scores, people want the dice and not a chart.
const MANY_ROUNDS = 20;
const STOPS = [10, 100, 1000];

/**
 * @typedef {object} Counted
 * @property {number[]} seen Equally many for each round.
 * @property {Pick<Chance, "total" | "probability">[]} distribution
 * @property {Odds} [odds] Of the totals, where there are any to speak of.
 * @property {string[]} [names] What the numbers from 0 stand for, where they are no totals.
 * @property {string} kind The key of the word for what is counted.
 *
 * @typedef {Counted & {notation: string, results: Result[]}} Experiment
 */

/**
 * @param {Thrown} roll
 * @param {Result[]} results
 * @param {boolean} device
 * @returns {Promise<Counted>}
 */
async function countedIn({ notation, faces, bands, landed }, results, device) {
  if (bands && landed) {
    const odds = await oddsOf(notation, device);
    const outcomes = outcomeOdds(bands, odds);
    const names = outcomes.map(({ name }) => name);
    const distribution = outcomes.map(({ probability }, total) => ({ total, probability }));
    const seen = landed.map((name) => names.indexOf(name));
    return { seen, distribution, odds: faces ? undefined : odds, names, kind: "score.outcome" };
  }
  if (!faces) {
    const odds = await oddsOf(notation, device);
    const seen = results.map(({ total }) => total);
    return { seen, distribution: odds.distribution, odds, kind: "score.total" };
  }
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
 * @param {boolean} fresh Whether it has just been thrown, so that the visitor is waiting to see it.
 */
export function showComparison(roll, device = false, fresh = false) {
  const results = roll?.results ?? [];
  show(byId("comparison"), results.length > 1);
  show(byId("comparison-body"), false);
  const read = async () =>
    roll && results.length > 1
      ? { ...(await countedIn(roll, results, device)), notation: roll.notation, results }
      : null;
  keepTrying(byId("comparison-note"), read, (experiment) => {
    if (!experiment) return;
    mountSlider(experiment);
    show(byId("comparison-body"), true);
    if (fresh && results.length >= MANY_ROUNDS) bringIntoView(byId("comparison"));
  });
}

/** @param {Experiment} experiment */
function mountSlider(experiment) {
  const count = experiment.results.length;
  const slider = inputById("comparison-slider");
  const everSeen = new Set(experiment.seen);
  const goTo = (/** @type {number} */ rounds) => {
    const text = t(rounds === count ? "compare.all" : "compare.first", { count: rounds, all: count });
    [slider.value, slider.ariaValueText] = [String(rounds), text];
    fill(byId("comparison-rounds"), `${written(experiment.notation)}: ${text}`);
    draw(experiment, rounds, everSeen);
  };
  slider.max = String(count);
  slider.oninput = () => goTo(slider.valueAsNumber);
  const stops = count < MANY_ROUNDS ? [] : [...STOPS.filter((stop) => stop < count), count];
  fill(byId("comparison-stops"), ...stops.map((stop) => button(number(stop), () => goTo(stop))));
  byId("print-comparison").onclick = () => print();
  goTo(count);
}

/**
 * @param {Experiment} experiment
 * @param {number} rounds How many to count, from the first.
 * @param {Set<number>} everSeen In all the rounds, so that the axis is the same for any number of them.
 */
function draw(experiment, rounds, everSeen) {
  const { seen, distribution, odds, names, kind, results } = experiment;
  const count = (rounds * seen.length) / results.length;
  const { rows, pValue, verdict } = compare(seen.slice(0, count), distribution);
  const nameOf = (/** @type {number} */ total) => names?.[total] ?? number(total);

  const chart = byId("comparison-chart");
  if (names) {
    const bars = rows.map(({ total, observed, expected }) => ({
      label: names[total],
      value: observed,
      expected,
    }));
    const list = drawRows(bars, (value) => `${number(value)} (${share(value, count)})`);
    const scrolled = chart.firstElementChild?.scrollTop ?? 0;
    fill(chart, list);
    list.scrollTop = scrolled;
  } else {
    const bars = comparedBars(rows, number, ({ total }) => everSeen.has(total));
    fill(chart, drawChart(bars, t("compare.chart"), count));
  }
  show(byId("comparison-axes"), !names);
  show(byId("comparison-across"), !names);

  byId("verdict").dataset.verdict = verdict;
  fill(byId("verdict-title"), t(`verdict.${verdict}`));
  const tooFew = verdict === "too_few" || pValue === null;
  fill(byId("verdict-text"), tooFew ? advice(experiment) : t("compare.chance", { percent: percent(pValue) }));
  show(byId("comparison-figures"), odds);
  if (odds) fill(byId("comparison-figures"), drawFigures(results.slice(0, rounds), odds));

  const columns = [kind, "compare.observed", "compare.expected", "compare.share", "odds.probability"];
  const headings = columns.map((key) => t(key));
  // Odds that were cut off leave out totals that can come up.
  const expectedShare = (/** @type {number} */ expected) =>
    odds?.truncated ? percent(expected / count) : share(expected, count);
  offerTable("comparison-table", headings, rows, ({ total, observed, expected }) => [
    nameOf(total),
    number(observed),
    number(expected),
    share(observed, count),
    expectedShare(expected),
  ]);
  const sheet = () => [
    headings,
    ...rows.map(({ total, observed, expected, probability }) => [
      names?.[total] ?? total,
      observed,
      Number(expected.toFixed(4)),
      ...[observed / count, probability].map((part) => Number(part.toPrecision(6))),
    ]),
  ];
  byId("copy-comparison").onclick = () => copy(asTabs(sheet()), byId("copy-comparison"));
  byId("download-comparison").onclick = () => download(asCsv(sheet()), "terning-observed-expected.csv");
}

/**
 * What it would take to get a verdict, if anything would.
 * @param {Experiment} experiment
 */
function advice({ seen, distribution, notation, results }) {
  if (canJudge(distribution, seen.length)) return t("compare.slide");
  const most = Math.min(page.ranges.rounds.max, Math.floor(page.limits.dice / parseCanonical(notation).dice));
  const helps = canJudge(distribution, (most * seen.length) / results.length);
  return helps ? t("compare.too_few") : t("compare.never", { count: most });
}

/**
 * @param {Result[]} results
 * @param {Odds} odds
 */
function drawFigures(results, odds) {
  const totals = results.map(({ total }) => total).sort((a, b) => a - b);
  const distribution = totals.map((total) => ({ total, probability: 1 / totals.length }));
  const headings = [t("score.total"), t("compare.observed"), t("compare.theory")];
  return table(headings, figureRows(figuresOf({ distribution }), figuresOf(odds)));
}
