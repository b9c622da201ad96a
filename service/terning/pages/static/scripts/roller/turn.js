/** What follows from a roller's state: whether its turn goes on, which dice are held, and what Roll would order. */

/** @import { Draft, Order, Outcome } from "../types.js" */
/** @import { State } from "./model.js" */

import { written } from "../dice/shape.js";
import { parseCanonical } from "../lib/client.js";
import { dialectOf } from "./draft.js";

/**
 * @typedef {object} Turn
 * @property {string | null} misfit Why the controls no longer fit the throw on the table: a `turn.*` text.
 * @property {number} holdable How many dice can be held.
 * @property {number[]} held The positions that are marked as held.
 * @property {Order} order
 */

/**
 * @param {State} state
 * @returns {Turn}
 */
export function turnOf({ draft, setup, outcome, held: tapped, ended }) {
  const misfit = outcome && misfitOf(draft, outcome);
  const { dice, holdable } = parseCanonical(setup.notation);
  const roll = outcome?.roll;
  const canGoOn =
    holdable && roll?.results?.length === 1 && roll.throw !== roll.max_throws && !ended && !misfit;
  const held = canGoOn ? tapped : [];
  const goesOn = canGoOn && held.length < dice && (held.length > 0 || setup.max_throws !== null);
  const order = {
    setup,
    typed: { notation: draft.notation, strict: draft.strict, dialect: dialectOf(draft) || undefined },
    player: draft.player.trim(),
    label: draft.label.trim(),
    secrecy: draft.secrecy,
    parent: goesOn ? roll : null,
    hold: goesOn ? held : [],
  };
  return { misfit, holdable: canGoOn && dice > 1 ? dice : 0, held, order };
}

/**
 * @param {Draft} draft
 * @param {Outcome} outcome
 */
function misfitOf(draft, { order, roll }) {
  const secrecy = roll.private ? "private" : roll.hidden ? "hidden" : "";
  if (!draft.device && !roll.id) return "turn.unrecorded";
  if (!draft.device && draft.secrecy !== secrecy) return "turn.other_secrecy";
  // A reroll keeps the name. It can be given a new label, but cannot drop one or read one in the notation.
  const reworded = order.label !== "" || written(draft.notation) !== written(order.typed.notation);
  return draft.player.trim() !== order.player || (reworded && !draft.label.trim()) ? "turn.other_name" : null;
}
