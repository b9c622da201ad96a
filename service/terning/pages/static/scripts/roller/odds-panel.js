/** The odds of the current setup, with the chance of at least, exactly and at most each total. */

/** @import { Band, Chance, Odds, Setup } from "../types.js" */

import { atMost, figuresOf, outcomeOdds } from "../dice/odds.js";
import { written } from "../dice/shape.js";
import { asCsv, inFileName } from "../dice/sheet.js";
import { sumOf } from "../lib/client.js";
import { byId, fill, inputById, make, show } from "../lib/dom.js";
import { keepTrying } from "../lib/retrying.js";
import { download } from "../lib/take-away.js";
import { number, percent, t } from "../lib/words.js";
import { binned, drawChart, drawRows, rangeName } from "./chart.js";
import { oddsOf } from "./odds-source.js";
import { figureRows, offerTable } from "./totals-table.js";

const KINDS = ["exactly", "at_least", "at_most"];

const headings = () => [t("score.total"), ...KINDS.map((kind) => t(`odds.${kind}`))];

/**
 * @param {Band[]} bands
 * @param {Odds} odds
 */
function drawOutcomes(bands, odds) {
  const bars = outcomeOdds(bands, odds).map(({ name, probability }) => ({ label: name, value: probability }));
  // Odds that were cut off leave out totals that can come up.
  const isExact = (/** @type {number} */ value) =>
    !odds.truncated && (value === 0 || bars.filter((bar) => bar.value > 0).length === 1);
  return drawRows(bars, (value) => percent(value, isExact(value)));
}

/**
 * Every total or, for a table, every outcome, with its probabilities as numbers from 0 to 1.
 * @param {Odds} odds
 * @param {Band[]} [bands]
 */
function sheetOf(odds, bands) {
  const tidy = (/** @type {number} */ probability) => Number(probability.toPrecision(10));
  if (bands) {
    const rows = outcomeOdds(bands, odds).map(({ name, probability }) => [name, tidy(probability)]);
    return [[t("score.outcome"), t("odds.probability")], ...rows];
  }
  const sums = atMost(odds.distribution);
  const rows = odds.distribution.map(({ total, probability, at_least }, index) => [
    total,
    ...[probability, at_least, sums[index]].map(tidy),
  ]);
  return [headings(), ...rows];
}

export class OddsPanel {
  /** @type {number | undefined} The total that was last thrown. */
  #thrown;
  /** @type {Chance[]} */
  #chances = [];
  /** @type {(index: number) => string[]} The chances of one total, in the order of `KINDS`. */
  #percents = () => [];
  /** @type {{to: number, column: Element}[]} */
  #bars = [];
  #slider = inputById("odds-slider");

  constructor() {
    this.#slider.addEventListener("input", () => this.#point());
  }

  /**
   * @param {Setup} setup
   * @param {boolean} device Whether nothing may be sent.
   */
  show({ notation, faces, bands }, device) {
    this.#chances = [];
    fill(byId("odds-title"), t("odds.title", { notation: written(notation) }));
    fill(byId("odds-mean"));
    fill(byId("odds-note"));
    // Old odds keep their room, so that the page does not jump, but are not seen under the new heading.
    byId("odds-body").setAttribute("aria-busy", "true");
    const read = async () => {
      try {
        return faces && !bands ? null : await oddsOf(notation, device);
      } catch (error) {
        if (this.#chances.length === 0) show(byId("odds-body"), false);
        throw error;
      }
    };
    keepTrying(byId("odds-note"), read, (odds) => {
      byId("odds-body").setAttribute("aria-busy", "false");
      show(byId("odds-body"), odds);
      show(byId("odds-totals"), !bands);
      fill(byId("odds-outcomes"), odds && bands && drawOutcomes(bands, odds));
      if (!odds) return fill(byId("odds-note"), t("odds.faces", { sides: Number(faces?.length) }));
      this.#draw(odds, Boolean(faces));
      byId("download-odds").onclick = () =>
        download(asCsv(sheetOf(odds, bands)), `terning-odds-${inFileName(notation)}.csv`);
    });
  }

  /** Show no odds, while the notation may mean several things. */
  withhold() {
    fill(byId("odds-title"), t("odds.chart"));
    fill(byId("odds-mean"));
    show(byId("odds-body"), false);
    // As the newest read, it also stops one that is under way.
    keepTrying(
      byId("odds-note"),
      async () => t("odds.undecided"),
      (note) => fill(byId("odds-note"), note),
    );
  }

  /** @param {number} [total] */
  markThrown(total) {
    this.#thrown = total;
    if (total !== undefined) this.#pointAt(total);
  }

  /** @param {number} total */
  #pointAt(total) {
    const index = this.#chances.findIndex((chance) => chance.total >= total);
    if (index < 0) return;
    this.#slider.value = String(index);
    this.#point();
  }

  /**
   * @param {Odds} odds
   * @param {boolean} named Whether the faces have names, and so no total to speak of.
   */
  #draw(odds, named) {
    const { distribution, mean, truncated } = odds;
    const { mean: _, ...figures } = figuresOf(odds);
    show(byId("odds-table"), !named);
    show(byId("odds-figures"), !named);
    fill(byId("odds-mean"), !named && t("odds.mean", { mean }));
    fill(
      byId("odds-figures"),
      ...figureRows(figures).map(([name, value]) =>
        make("div", {}, make("dt", {}, name), make("dd", {}, value)),
      ),
    );
    fill(byId("odds-note"), truncated && t("odds.truncated"));
    const sums = atMost(distribution);
    this.#chances = distribution;
    this.#percents = (index) => {
      const { total, probability, at_least } = distribution[index];
      const [isLowest, isHighest] = [total === figures.lowest, total === figures.highest];
      return [
        percent(probability, isLowest && isHighest),
        percent(at_least, isLowest),
        percent(sums[index], isHighest),
      ];
    };
    const bins = binned(distribution);
    const bars = bins.map((bin) => {
      const value = sumOf(bin.rows.map(({ probability }) => probability));
      const label = rangeName(bin);
      const isExact = !truncated && [0, distribution.length].includes(bin.rows.length);
      return { label, value, isRange: bin.from < bin.to, title: `${label}: ${percent(value, isExact)}` };
    });
    const chart = drawChart(bars, t("odds.chart"));
    this.#bars = bins.map(({ from, to }, index) => {
      const column = chart.children[index];
      column.addEventListener("click", () => this.#pointAt(from));
      return { to, column };
    });
    fill(byId("odds-chart"), chart);
    this.#slider.max = String(distribution.length - 1);
    this.#pointAt(this.#thrown ?? mean - 1e-9);
    offerTable("odds-table", headings(), distribution, ({ total }, index) => [
      number(total),
      ...this.#percents(index),
    ]);
  }

  #point() {
    const index = this.#slider.valueAsNumber;
    if (!this.#chances[index]) return;
    const { total } = this.#chances[index];
    for (const { to, column } of this.#bars) column.classList.toggle("faint", to < total);
    const said = this.#percents(index).map((chance, at) => {
      const [id, label] = [KINDS[at].replace("_", "-"), t(`odds.${KINDS[at]}_total`, { total })];
      fill(byId(`${id}-label`), label);
      fill(byId(id), chance);
      return `${label}: ${chance}`;
    });
    this.#slider.ariaValueText = said.join("; ");
  }
}
