/** The felt: the dice, which of them are held, and what they add up to. */

/** @import { Outcome, Setup, Thrown } from "../types.js" */
/** @import { Roller } from "./model.js" */

import { countsSuccesses } from "../../../client/dice/marks.js";
import { captionOf, diceOf, glimpseOf, resultText, scoreOf, turnText, unthrownDice } from "../dice/round.js";
import { countsAlike, modifierOf, titleOf } from "../dice/shape.js";
import { parseCanonical } from "../lib/client.js";
import { all, bringIntoView, byId, fill, make, show, symbol } from "../lib/dom.js";
import { pageUrl } from "../lib/page.js";
import { number, t } from "../lib/words.js";
import { drawDie } from "./die.js";

// Explosions can put far more dice on the table than anyone would look at.
const MOST_DICE = 1500;
const MOST_UNTHROWN = 40;
const MOST_TOTALS = 18;
const MANY_DICE = 6;
const DICE_MARGIN_PX = 8;
const LONGEST_LARGE_NAME = 24;
const SIZES = /** @type {const} */ ([
  [3, "large"],
  [12, "medium"],
  [40, "small"],
  [Infinity, "tiny"],
]);
const SCALES = [1, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4];
const ICONS = { checked: "shield", unchecked: "info", failed: "warning", device: "device", hidden: "hidden" };

/** @param {Roller} roller */
export function mountTray(roller) {
  const { state } = roller;
  const promise = byId("promise").textContent;
  roller.watch(() => [state.setup, state.outcome, state.standIn && state.draft.notation], drawHeading);
  roller.watch(
    () => [state.setup, state.outcome?.roll.results, state.outcome?.order, roller.turn.holdable],
    () => drawDice(roller),
  );
  roller.watch(() => [state.setup], keepRoom);
  new ResizeObserver(fitDice).observe(byId("dice"), { box: "border-box" });
  roller.watch(() => [state.outcome], drawMark);
  roller.watch(
    () => [state.outcome, state.held, state.ended, roller.turn.misfit],
    () => drawHolds(roller),
  );
  roller.watch(
    () => [roller.busy, roller.slow, roller.problem, state.draft.device],
    (busy, slow, problem, device) => {
      const offered = (slow || problem?.outage) && !device;
      byId("dice").setAttribute("aria-busy", String(busy));
      byId("roller").classList.toggle("on-device", device);
      fill(byId("problem"), slow ? t("problem.slow") : problem?.text);
      show(byId("use-device"), offered);
      if (offered) bringIntoView(byId("use-device"));
      fill(byId("promise"), device ? t("device.text") : promise);
    },
  );
}

/**
 * @param {Setup} setup
 * @param {Outcome | null} outcome
 * @param {string | false} unread A link's text, while it has no setup to show.
 */
function drawHeading(setup, outcome, unread) {
  byId("roller").classList.toggle("unread", unread !== false);
  const limit = setup.rounds === 1 ? setup.max_throws : null;
  const allowed = limit !== null && t("turn.throws", { count: limit });
  fill(byId("tray-title"), unread || titleOf(setup));
  fill(byId("turn"), outcome?.roll.throw ? turnText(outcome.roll) : allowed);
  fill(byId("caption"), outcome && captionOf(outcome.roll));
}

/** @param {number} count */
const sizeFor = (count) => SIZES.find(([most]) => count <= most)?.[1];

/**
 * Set the felt's height from the setup alone, so that no throw moves Roll.
 * @param {Setup} setup
 */
function keepRoom(setup) {
  const pieces = setup.rounds > 1 ? Math.min(setup.rounds, MOST_TOTALS) : unthrownDice(setup).length;
  const hasLongNames = setup.bands?.some(({ name }) => name.length > LONGEST_LARGE_NAME / 2);
  const hasWords = hasLongNames || pieces >= MANY_DICE;
  byId("tray").dataset.room = hasWords && pieces <= SIZES[1][0] ? "words" : sizeFor(pieces);
}

/** Shrink the dice until all of them show. Those that are too many even then scroll. */
function fitDice() {
  const [dice, pieces] = [byId("dice"), all("#dice > *")];
  if (pieces.length === 0) return;
  const fitsAt = (/** @type {number} */ scale) => {
    dice.style.setProperty("--shrink", String(scale));
    // Offsets, unlike the scrolling height, leave out the tumbling.
    const bottom = Math.max(...pieces.map(({ offsetTop, offsetHeight }) => offsetTop + offsetHeight));
    return bottom - pieces[0].offsetTop <= dice.clientHeight - DICE_MARGIN_PX;
  };
  // Whatever scrolls must be within the keyboard's reach.
  dice.tabIndex = -1;
  if (!SCALES.some(fitsAt)) dice.tabIndex = 0;
}

/** @param {Roller} roller */
function drawDice(roller) {
  const { setup, outcome } = roller.state;
  const results = outcome?.roll.results;
  byId("dice").classList.toggle("thrown", outcome !== null);
  drawScore(outcome?.roll);
  if (!outcome && setup.faces) {
    const look = setup.faces.length === 2 ? "chip unthrown coin" : "chip unthrown";
    const names = setup.faces.slice(0, MOST_UNTHROWN).map((name) => make("bdi", { class: look }, name));
    return lay(names, setup.faces.length);
  }
  if (!outcome) {
    const waiting = unthrownDice(setup);
    return lay(
      waiting.slice(0, MOST_UNTHROWN).map((die) => drawDie(die)),
      waiting.length,
    );
  }
  if (!results) {
    const words = t(outcome.mark === "failed" ? "recent.failed" : "roll.hidden");
    return lay([make("span", { class: "secret" }, symbol(ICONS[outcome.mark]), words)], 1);
  }
  if (results.length > 1) {
    const chips = results
      .slice(0, MOST_TOTALS)
      .map((_, index) => make("bdi", { class: "chip" }, resultText(outcome.roll, index)));
    return lay(chips, results.length);
  }
  const [round] = results;
  const { holdable } = roller.turn;
  const shown = diceOf(setup, round).slice(0, MOST_DICE);
  const dice = shown.map((die, position) => {
    const element = drawDie(die, holdable ? "button" : "span");
    element.classList.toggle("resting", outcome.roll.held.includes(position));
    element.style.setProperty("--order", String(position));
    // A press that began on the dice of the throw before holds none of the new ones.
    element.addEventListener("click", () => element.isConnected && roller.toggle(position));
    return element;
  });
  lay(dice, round.dice.length);
}

/**
 * @param {HTMLElement[]} pieces
 * @param {number} count How many there are in all, drawn or not.
 */
function lay(pieces, count) {
  const dice = byId("dice");
  dice.dataset.size = sizeFor(pieces.length);
  const more = count - pieces.length;
  fill(dice, ...pieces, more > 0 && make("span", { class: "more" }, t("tray.more", { count: more })));
  fitDice();
}

/**
 * @param {string} name
 * @param {number} value
 */
function figure(name, value, { main = false, signed = false } = {}) {
  const digits = make("dd", { id: `score-${name}` }, (signed && value >= 0 ? "+" : "") + number(value));
  return make("div", { class: main ? "total" : "" }, make("dt", {}, t(`score.${name}`)), digits);
}

/**
 * The total, after the sum and the modifier where it is made of those.
 * @param {Thrown} roll
 * @param {number} total
 */
function figuresOf(roll, total) {
  const { tree } = parseCanonical(roll.notation);
  const name = countsSuccesses(tree) ? "successes" : countsAlike(tree) ? "alike" : "total";
  const modifier = modifierOf(tree);
  return [
    modifier !== null && figure("sum", total - modifier),
    modifier !== null && figure("modifier", modifier, { signed: true }),
    figure(name, total, { main: true }),
  ];
}

/** @param {Thrown} [roll] */
function drawScore(roll) {
  fill(byId("score"));
  fill(byId("spread"));
  const { total = null, outcome: landed = "" } = roll ? scoreOf(roll) : {};
  byId("landed").classList.toggle("long", landed.length > LONGEST_LARGE_NAME);
  fill(byId("landed"), landed);
  // Named faces have no sum, and a table's rows no mean.
  if (!roll?.results || !roll.summary || roll.faces || (roll.bands && !landed)) return;
  const { highest, lowest, mean_die, mean_total } = roll.summary;
  const [round] = roll.results;
  const many = roll.results.length > 1;
  fill(
    byId("score"),
    ...(many ? [figure("mean_total", mean_total, { main: true })] : figuresOf(roll, Number(total))),
  );
  // The summary takes in the dice of a rolled count.
  const hasRolledCount = parseCanonical(roll.notation).terms.some(({ rolled }) => rolled);
  if (mean_die !== null && !hasRolledCount && (many || round.dice.length >= MANY_DICE))
    fill(
      byId("spread"),
      figure("highest", Number(highest)),
      figure("lowest", Number(lowest)),
      figure("mean", mean_die),
    );
}

/** @param {Outcome | null} outcome */
function drawMark(outcome) {
  show(byId("mark"), outcome);
  if (!outcome) return;
  const { roll, mark } = outcome;
  byId("mark").dataset.mark = mark;
  fill(byId("mark-title"), symbol(ICONS[mark]), t(`mark.${mark}`));
  fill(byId("mark-text"), t(`mark.${mark}.text`));
  const name = t("roll.number", { seq: Number(roll.seq) });
  fill(byId("mark-link"), roll.id && make("a", { href: pageUrl(`/r/${roll.id}`) }, name));
  const score = scoreOf(roll);
  const total = score.total === null ? "" : `${score.successes ?? `${t("score.total")}: ${score.total}`}.`;
  const landed = score.outcome ? `${score.outcome}. ` : "";
  fill(byId("announcer"), `${landed}${glimpseOf(roll)}. ${total} ${t(`mark.${mark}`)}`);
}

/** @param {Roller} roller */
function drawHolds({ turn: { held, order, misfit }, state }) {
  const dice = all("#dice button");
  dice.forEach((die, position) => {
    const isHeld = held.includes(position);
    die.setAttribute("aria-pressed", String(isHeld));
    die.setAttribute("aria-label", isHeld ? `${die.title}, ${t("die.held")}` : die.title);
    die.querySelector(".held")?.remove();
    if (isHeld) die.append(make("span", { class: "held" }, t("die.held")));
  });
  const roll = state.outcome?.roll;
  const inTurn = state.held.length > 0 || (roll?.max_throws && roll.results?.length === 1);
  let label = inTurn ? t("tray.new_turn") : t("tray.roll");
  if (order.hold.length > 0) label = t("tray.roll_rest", { count: dice.length - held.length });
  else if (order.parent) label = t("tray.roll_again");
  fill(byId("roll-label"), label);

  const howToHold = matchMedia("(hover: none)").matches ? "tray.tap_hint" : "tray.hold_hint";
  const hint = dice.length > 0 && t(held.length === dice.length ? "tray.all_held" : howToHold);
  fill(byId("hint"), inTurn && misfit ? t(misfit) : hint);
}
