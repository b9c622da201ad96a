/** How often each face has come up in a room, and how lucky that was. */

/** @import { DieStats } from "../lib/client.js" */
/** @import { Visit } from "./visit.js" */

import { byId, fill, inputById, make, show } from "../lib/dom.js";
import { keepTrying } from "../lib/retrying.js";
import { t } from "../lib/words.js";
import { comparedBars, drawChart } from "../roller/chart.js";

// In a busy room, one request answers for many rolls.
const REFRESH_MS = 1500;
const FATE_FACES = ["−", "0", "+"];

// The game master's place in the list, which no name can take.
const UNNAMED = " ";
// An evening goes on past midnight.
const DAY_BEGINS = 6;
const EVENING_BEGINS = 17;
// With fewer throws than these, one die decides too much.
const FEWEST_FOR_LUCK = 3;
const FEWEST_FOR_EACH_FACE = 5;
const ORDINARY_PERCENT = 40;
const RAREST = 1000;

function thisDay() {
  const since = new Date();
  const hour = since.getHours();
  since.setHours(hour < DAY_BEGINS ? DAY_BEGINS - 24 : DAY_BEGINS, 0, 0, 0);
  return { since, name: hour < DAY_BEGINS || hour >= EVENING_BEGINS ? "tonight" : "today" };
}

/** @param {DieStats} die */
function luck({ count, percentile, mean, sides, fate }) {
  if (count < FEWEST_FOR_LUCK) return t("stats.luck.too_few");
  const share = Math.min(percentile, 100 - percentile);
  if (share > ORDINARY_PERCENT) return t("stats.luck.ordinary");
  const side = percentile < 50 ? "worse" : "better";
  // The percentile counts half of the ties, which at either end are all that it holds.
  if ((fate ? [-1, 1] : [1, sides]).includes(mean)) return t(`stats.luck.${side}.none`);
  const among = Math.round(100 / share);
  if (among > RAREST) return t(`stats.luck.${side}.rare`, { among: RAREST });
  return t(`stats.luck.${side}`, { among: t("stats.numbers").split(" ")[among - 1] ?? among });
}

/**
 * @param {DieStats} die
 * @param {{ throws: number, count: number, expected: number } | undefined} doubles
 * @param {string} whose A name, `UNNAMED`, or nothing for everyone.
 * @param {string} period
 */
function drawSize(die, doubles, whose, period) {
  const { sides, fate, count, faces, verdict } = die;
  const name = t("die.letter") + (fate ? "F" : sides);
  const heading = make("h3", {}, name, " ", make("small", {}, t("stats.count", { count })));
  const who = whose === UNNAMED ? "unnamed" : whose ? "player" : "everyone";
  const said = t(`stats.mean.${who}`, {
    name: whose,
    die: name,
    mean: Math.round(10 * die.mean) / 10 || 0,
    when: t(`stats.when.${period}`),
    luck: luck(die),
  });
  const words = [make("p", { class: "luck" }, said)];
  if (doubles) {
    const { throws, count, expected } = doubles;
    words.push(make("p", { class: "note" }, t("stats.doubles", { throws, count, expected })));
  }
  // A room can hold more faces than one answer lists.
  if (!faces || !verdict) return make("li", {}, heading, ...words);
  const shown = count < FEWEST_FOR_EACH_FACE * sides ? "too_few" : verdict;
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
    ...words,
    drawChart(bars, bars.map(({ title }) => title).join("; ")),
    make("p", { class: "verdict brief", "data-verdict": shown }, t(`verdict.${shown}`)),
  );
}

export class Stats {
  #choice = inputById("stats-player");
  #period = inputById("stats-period");
  /** @type {string[] | undefined} */
  #names;
  #timer = 0;

  /** @param {Visit} visit */
  constructor(visit) {
    this.visit = visit;
    this.#choice.addEventListener("change", () => this.refresh());
    this.#period.addEventListener("change", () => this.refresh());
  }

  refreshSoon() {
    this.#timer ||= window.setTimeout(() => this.refresh(), REFRESH_MS);
  }

  refresh() {
    clearTimeout(this.#timer);
    this.#timer = 0;
    const [whose, day] = [this.#choice.value, thisDay()];
    byId("stats-period").lastElementChild?.replaceChildren(t(`stats.period.${day.name}`));
    const since = this.#period.value ? day.since : undefined;
    const player = whose === UNNAMED ? undefined : whose || undefined;
    const query = { player, unnamed: whose === UNNAMED, since, players: true };
    const read = () => this.visit.ask((client, room) => client.stats(room, query));
    return keepTrying(byId("stats-problem"), read, ({ dice, doubles, players = [] }) => {
      this.#listNames(players);
      if (player && !players.includes(player)) return this.refreshSoon();
      const drawn = dice.map((die) => {
        const pairs = doubles.find(({ sides, fate }) => sides === die.sides && fate === die.fate);
        return drawSize(die, pairs, whose, since ? day.name : "all");
      });
      fill(byId("stats"), ...drawn);
      show(byId("stats-empty"), dice.length === 0);
      const countsHidden = this.visit.isOwner && !since && !query.unnamed;
      show(byId("stats-unrevealed"), !countsHidden && this.visit.room !== "lobby");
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
    const owner =
      this.visit.room === "lobby" ? [] : [new Option(t("who.owner"), UNNAMED, false, chosen === UNNAMED)];
    fill(this.#choice, new Option(t("stats.everyone"), ""), ...owner, ...names.map(option));
    fill(byId("names-that-rolled"), ...names.map((name) => new Option(name, name)));
  }
}
