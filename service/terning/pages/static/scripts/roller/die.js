/** Drawn dice. The template `die` draws the same for pages without scripts. */

/** @import { Die } from "../dice/round.js" */
/** @import { Result } from "../lib/client.js" */
/** @import { Thrown, Voided } from "../types.js" */

import { diceOf, glimpseOf, scoreOf } from "../dice/round.js";
import { sidesOf } from "../lib/client.js";
import { make, symbol } from "../lib/dom.js";
import { number, t } from "../lib/words.js";

const MOST_IN_A_LINE = 12;
const SHAPES = [2, 4, 6, 8, 10, 12, 20, 100];
const FATE_SIGNS = ["−", "", "+"];
const COLOURS = t("example.colour.faces").toLowerCase().split("\n");

/**
 * The classes that give a die its shape and colour, and what is drawn on it.
 * @param {Die} die
 */
function bodyOf({ value, term: { sides, fate, custom }, name }) {
  if (name !== null) {
    const colour = COLOURS.indexOf(name.toLowerCase());
    const plain = sides === 2 ? "named coin" : "named";
    return {
      look: colour < 0 ? plain : `named colour${colour}`,
      parts: [make("bdi", { class: "name" }, name)],
    };
  }
  const look = fate ? "d6" : SHAPES.includes(sides) ? `d${sides}` : "other";
  const text = value === null ? "?" : fate ? (FATE_SIGNS[value + 1] ?? String(value)) : String(value);
  const hasPips = sides === 6 && !custom && value !== null && value >= 1 && value <= 6;
  const face = hasPips
    ? symbol(`pips${value}`, "shape")
    : make("span", { class: `face digits${text.length}` }, text);
  return { look, parts: [symbol(look, "shape"), face] };
}

/**
 * @param {Die} die
 * @param {"span" | "button"} tag A button for a die that can be held.
 */
export function drawDie(die, tag = "span") {
  const { value, term, name, marks, drawn } = die;
  const { look, parts } = bodyOf(die);
  const words = marks.map((mark) => t(`die.${mark}`));
  const kind = t("die.letter") + sidesOf(term);
  const label = [`${kind}: ${value === null ? t("die.unthrown") : (name ?? value)}`, ...words].join(", ");
  return make(
    tag,
    {
      class: ["die", look, ...marks, ...(value === null ? ["unthrown"] : [])].join(" "),
      "aria-label": label,
      title: drawn ? `${label} (${drawn.join(", ")})` : label,
      ...(tag === "span" ? { role: "img" } : { type: "button" }),
    },
    make("span", { class: "body" }, ...parts),
    make("span", { class: "tag" }, words.at(-1)),
  );
}

/**
 * A roll's dice in one line, or the first few as text.
 * @param {Thrown} roll
 * @param {Result[]} results
 */
export function drawInline(roll, results) {
  const [round] = results;
  if (results.length > 1 || round.dice.length > MOST_IN_A_LINE)
    return make("small", {}, glimpseOf({ ...roll, results }));
  const dice = diceOf(roll, round).map((die) => drawDie(die));
  for (const position of roll.held) dice[position].classList.add("resting");
  return make("span", { class: "dice inline" }, ...dice);
}

/**
 * The dice that a void threw away, if they are known.
 * @param {Voided} voided
 */
export function drawThrownAway({ roll, results }) {
  if (!results) return [];
  const score = scoreOf({ ...roll, results });
  const total =
    score.total !== null &&
    [`${t("score.total")}: ${number(score.total)}`, score.outcome].filter(Boolean).join(" · ");
  return [
    make("p", {}, t("void.dice")),
    make("div", { class: "thrown-away" }, drawInline(roll, results), total && make("b", {}, total)),
  ];
}
