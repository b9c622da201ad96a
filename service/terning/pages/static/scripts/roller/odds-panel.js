/** The odds of the current setup, with the chance of at least each total. */

/** @import { Chance, Odds, Setup } from "../types.js" */

import { written } from "../dice/shape.js";
import { sumOf } from "../lib/client.js";
import { byId, fill, inputById, show } from "../lib/dom.js";
import { keepTrying } from "../lib/retrying.js";
import { number, percent, t } from "../lib/words.js";
import { binned, drawChart } from "./chart.js";
import { oddsOf } from "./odds-source.js";
import { offerTable } from "./totals-table.js";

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
  show({ notation, faces }, device) {
    this.#chances = [];
    fill(byId("odds-title"), t("odds.title", { notation: written(notation) }));
    fill(byId("odds-mean"));
    fill(byId("odds-note"));
    // Old odds keep their room, so that the page does not jump, but are not seen under the new heading.
    byId("odds-body").setAttribute("aria-busy", "true");
    const read = async () => {
      try {
        return faces ? null : await oddsOf(notation, device);
      } catch (error) {
        if (this.#chances.length === 0) show(byId("odds-body"), false);
        throw error;
      }
    };
    keepTrying(byId("odds-note"), read, (odds) => {
      byId("odds-body").setAttribute("aria-busy", "false");
      show(byId("odds-body"), odds);
      if (odds) this.#draw(odds);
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

  /** @param {Odds} odds */
  #draw({ distribution, mean, truncated }) {
    fill(byId("odds-mean"), t("odds.mean", { mean }));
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
