/** Where odds come from: this browser for plain dice, and otherwise the server. */

/** @import { Odds } from "../types.js" */

import { plainOdds } from "../dice/odds.js";
import { plainOf } from "../dice/shape.js";
import { terning } from "../lib/client.js";
import { Failure } from "../lib/problems.js";
import { t } from "../lib/words.js";

/** @type {{notation: string, odds: Promise<Odds>} | null} */
let latest = null;

/**
 * @param {string} notation
 * @param {boolean} device Whether nothing may be sent.
 */
async function workOut(notation, device) {
  const plain = plainOf(notation);
  if (!plain && device) throw new Failure(t("device.no_odds"));
  const odds = await (plain ? plainOdds(plain) : terning.odds({ notation, strict: false }));
  if (!odds) throw new Failure(t("notation.odds_too_costly"));
  return odds;
}

/**
 * @param {string} notation
 * @param {boolean} device Whether nothing may be sent.
 * @returns {Promise<Odds>}
 */
export function oddsOf(notation, device) {
  if (latest?.notation === notation) return latest.odds;
  const entry = { notation, odds: workOut(notation, device) };
  entry.odds.catch(() => {
    if (latest === entry) latest = null;
  });
  latest = entry;
  return entry.odds;
}
