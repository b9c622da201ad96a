/** How often each face has come up in a room. */

/** @import { DieStats } from "../lib/client.js" */
/** @import { Visit } from "./visit.js" */

import { byId, fill, inputById, make, show } from "../lib/dom.js";
import { keepTrying } from "../lib/retrying.js";
import { t } from "../lib/words.js";
import { comparedBars, drawChart } from "../roller/chart.js";

// In a busy room, one request answers for many rolls.
const REFRESH_MS = 1500;
const FATE_FACES = ["−", "0", "+"];

/** @param {DieStats} die */
function drawSize({ sides, fate, count, faces, verdict }) {
  const name = t("die.letter") + (fate ? "F" : sides);
  const heading = make("h3", {}, name, " ", make("small", {}, t("stats.count", { count })));
  // A room can hold more faces than one answer lists.
  if (!faces || !verdict) return make("li", {}, heading);
  const rows = faces.map((observed, index) => ({
    total: index + 1,
    probability: 1 / sides,
    observed,
    expected: count / sides,
  }));
  const bars = comparedBars(rows, fate ? (face) => FATE_FACES[face - 1] : undefined);
  return make(
    "li",
    {},
    heading,
    drawChart(bars, bars.map(({ title }) => title).join("; ")),
    make("p", { class: "verdict brief", "data-verdict": verdict }, t(`verdict.${verdict}`)),
  );
}

export class Stats {
  #choice = inputById("stats-player");
  /** @type {string[]} */
  #names = [];
  #timer = 0;

  /** @param {Visit} visit */
  constructor(visit) {
    this.visit = visit;
    this.#choice.addEventListener("change", () => this.refresh());
  }

  refreshSoon() {
    this.#timer ||= window.setTimeout(() => this.refresh(), REFRESH_MS);
  }

  refresh() {
    clearTimeout(this.#timer);
    this.#timer = 0;
    const player = this.#choice.value || undefined;
    const read = () => this.visit.ask((client, room) => client.stats(room, { player, players: true }));
    return keepTrying(byId("stats-problem"), read, ({ dice, players = [] }) => {
      this.#listNames(players);
      if (player && !players.includes(player)) return this.refreshSoon();
      fill(byId("stats"), ...dice.map(drawSize));
      show(byId("stats-empty"), dice.length === 0);
    });
  }

  /** @param {string[]} names */
  #listNames(names) {
    // Drawing the same list again would close it under the visitor's hand.
    if (JSON.stringify(names) === JSON.stringify(this.#names)) return;
    this.#names = names;
    const chosen = this.#choice.value;
    // A list shows several spaces as one, whatever its style, but leaves no-break spaces alone.
    const option = (/** @type {string} */ name) =>
      new Option(name.replace(/ (?= )/g, "\u00A0"), name, false, name === chosen);
    fill(this.#choice, new Option(t("stats.everyone"), ""), ...names.map(option));
    fill(byId("names-that-rolled"), ...names.map((name) => new Option(name, name)));
  }
}
