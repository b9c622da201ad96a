/** The odds of the current setup, with the chance of at least each total. */

/** @import { Band, Chance, Odds, Setup } from "../types.js" */

import { outcomeOdds } from "../dice/odds.js";
import { written } from "../dice/shape.js";
import { sumOf } from "../lib/client.js";
import { byId, fill, inputById, show } from "../lib/dom.js";
import { keepTrying } from "../lib/retrying.js";
import { number, percent, t } from "../lib/words.js";
import { binned, drawChart, drawRows } from "./chart.js";
import { oddsOf } from "./odds-source.js";
import { offerTable } from "./totals-table.js";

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

export class OddsPanel {
  /** @type {number | undefined} The total that was last thrown. */
  #thrown;
  /** @type {Chance[]} */
  #chances = [];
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
      if (odds) this.#draw(odds, Boolean(faces));
      else fill(byId("odds-note"), t("odds.faces", { sides: Number(faces?.length) }));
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
  #draw({ distribution, mean, truncated }, named) {
    show(byId("odds-table"), !named);
    fill(byId("odds-mean"), !named && t("odds.mean", { mean }));
    fill(byId("odds-note"), truncated && t("odds.truncated"));
    this.#chances = distribution;
    const bins = binned(distribution);
    const bars = bins.map(({ from, to, rows }) => {
      const value = sumOf(rows.map(({ probability }) => probability));
      const totals = from === to ? number(from) : `${number(from)}–${number(to)}`;
      return { label: number(from), value, width: rows.length, title: `${totals}: ${this.#exactly(value)}` };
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
    offerTable(
      "odds-table",
      [t("score.total"), t("odds.exactly"), t("odds.at_least")],
      distribution,
      (chance) => [number(chance.total), this.#exactly(chance.probability), this.#atLeast(chance)],
    );
  }

  /** @param {number} probability */
  #exactly(probability) {
    return percent(probability, this.#chances.length === 1);
  }

  /** @param {Chance} chance */
  #atLeast(chance) {
    return percent(chance.at_least, chance === this.#chances[0]);
  }

  #point() {
    const chance = this.#chances[Number(this.#slider.value)];
    if (!chance) return;
    const { total } = chance;
    for (const { to, column } of this.#bars) column.classList.toggle("faint", to < total);
    fill(byId("at-least-label"), t("odds.at_least_total", { total }));
    fill(byId("at-least"), this.#atLeast(chance));
    fill(byId("exactly-label"), t("odds.exactly_total", { total }));
    fill(byId("exactly"), this.#exactly(chance.probability));
    this.#slider.ariaValueText = `${t("odds.at_least_total", { total })}: ${this.#atLeast(chance)}`;
  }
}
