/** A roll's page reads well without this. It adds the reader's time zone, the chart, tickets and hidden dice. */

/** @import { RecordedRoll, Voided } from "./types.js" */

import "./lib/every-page.js";
import { captionOf } from "./dice/round.js";
import { titleOf } from "./dice/shape.js";
import { canCheck, fetchUnchecked, terning, VoidError } from "./lib/client.js";
import { all, byId, fill, make, show } from "./lib/dom.js";
import { follow, poll } from "./lib/live.js";
import { linkedSecret, page } from "./lib/page.js";
import { Failure, failedCheck, isPassing, refusedWith } from "./lib/problems.js";
import { keepTrying, tryOnce } from "./lib/retrying.js";
import { dateLocale, t } from "./lib/words.js";
import { showComparison } from "./roller/comparison.js";
import { drawThrownAway } from "./roller/die.js";
import { drawResult } from "./roller/result.js";
import { tokensFor } from "./room/keyring.js";

const [{ id, room, seq, rounds, status, hidden }] = page.rolls ?? [];
const checked = await canCheck();
const seed = linkedSecret("seed");

for (const time of all("time")) {
  const when = new Date(time.getAttribute("datetime") ?? "");
  time.title = time.textContent ?? "";
  time.textContent = when.toLocaleString(dateLocale, { dateStyle: "long", timeStyle: "medium" });
}

/** @param {unknown} error */
const isWrongSeed = (error) => refusedWith(error, 422) || error instanceof TypeError || failedCheck(error);

/** @param {string} ticketSeed */
async function throwTicket(ticketSeed) {
  try {
    const body = new URLSearchParams({ client_seeds: ticketSeed });
    if (checked && !hidden) await terning.throwTicket({ id, seed: ticketSeed });
    else await fetchUnchecked(`/v1/rolls/${id}/finish`, { method: "POST", body });
  } catch (error) {
    if (isWrongSeed(error)) throw new Failure(t("ticket.bad"));
    // The page of a void roll tells what happened.
    if (!(error instanceof VoidError || refusedWith(error, 409))) throw error;
  }
  location.reload();
}

/**
 * Show what a void ticket would have given, which the client tells as it refuses to throw it.
 * @param {string} ticketSeed
 */
async function showThrownAway(ticketSeed) {
  try {
    await terning.throwTicket({ id, seed: ticketSeed });
  } catch (error) {
    if (!(error instanceof VoidError)) throw isWrongSeed(error) ? new Failure(t("ticket.bad")) : error;
    fill(byId("voided"), ...drawThrownAway(/** @type {Voided} */ (error)));
  }
}

/** Read a hidden roll with this browser's token, since the server writes the page for a stranger. */
async function readHidden() {
  for (const token of tokensFor(room)) {
    try {
      return /** @type {RecordedRoll} */ (await terning.withToken(token).getRoll(id, { checked }));
    } catch (error) {
      if (!refusedWith(error, 401, 403)) throw error;
    }
  }
}

/** @param {RecordedRoll} [roll] */
function showHidden(roll) {
  if (!roll?.notation) return;
  const words = captionOf(roll);
  fill(byId("roll-title"), titleOf(roll));
  fill(byId("unrevealed"), words && make("bdi", {}, words), drawResult(roll));
  showComparison(roll);
}

/** Load the page again if a roll on it has been thrown, voided, revealed or erased, or its room renamed or deleted. */
async function reloadIfStale() {
  const around = { after: Math.max(0, seq - 2), before: seq + 2 };
  try {
    const rolls = page.members_only
      ? [await terning.getRoll(id, { checked: false })]
      : terning.history(room, around, { checked: false });
    for await (const now of rolls) {
      const then = page.rolls?.find((shown) => shown.seq === now.seq) ?? now;
      if (then.status !== now.status || then.hidden !== now.hidden || then.erased !== now.erased)
        location.reload();
    }
    if (page.roomName && (await terning.getRoom(room)).name !== page.roomName) location.reload();
  } catch (error) {
    if (refusedWith(error, 401, 410)) location.reload();
    else if (!isPassing(error)) throw error;
  }
}

if (seed && status === "open") {
  show(byId("ticket"), true);
  // Beside the ticket's button, it would pass for a way to make the roll that was asked for.
  document.getElementById("again")?.remove();
  byId("throw").addEventListener("click", () => tryOnce(byId("roll-problem"), () => throwTicket(seed)));
}
show(byId("ticket-done"), seed && status === "done");
if (seed && status === "void" && checked && !hidden)
  tryOnce(byId("roll-problem"), () => showThrownAway(seed));
addEventListener("hashchange", () => location.reload());

if (Number(rounds) > 1 && status === "done") {
  const read = async () => /** @type {RecordedRoll} */ (await terning.getRoll(id, { checked }));
  keepTrying(byId("roll-problem"), read, showComparison);
}

if (hidden && !page.compact) keepTrying(byId("roll-problem"), readHidden, showHidden);

// A forum's many frames would use up the browser's connections, the lobby's events are mostly strangers',
// and a members-only room's are not for this page.
if (page.compact || room === "lobby" || page.members_only) {
  poll(reloadIfStale);
} else {
  /** @param {{type: string, data: any}} event */
  const onEvent = ({ type, data }) => (type !== "roll" || Math.abs(data.seq - seq) <= 1) && reloadIfStale();
  follow(terning, room, onEvent, (live) => live && reloadIfStale()).catch(reloadIfStale);
}
