/** What a roll came to, in one row. */

/** @import { Thrown } from "../types.js" */

import { scoreOf } from "../dice/round.js";
import { make } from "../lib/dom.js";
import { number, t } from "../lib/words.js";
import { drawInline } from "./die.js";

/** @param {Thrown} roll */
export function drawResult(roll) {
  if (!roll.results) return make("small", {}, t(`roll.omitted.${roll.omitted}`));
  const { total, outcome, successes } = scoreOf(roll);
  const score = successes ?? [total !== null && number(total), outcome].filter(Boolean).join(" · ");
  return make(
    "div",
    { class: "row came-to" },
    drawInline(roll, roll.results),
    score && make("bdi", {}, score),
  );
}
