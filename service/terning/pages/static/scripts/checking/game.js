/** "Check this game", on a room's page and on a roll's. */

/** @import { Client, Roll } from "../lib/client.js" */
/** @import { ShowProgress } from "./panel.js" */
/** @import { Finding } from "./report.js" */

import { terning, verify } from "../lib/client.js";
import { byId, show } from "../lib/dom.js";
import { refusedWith } from "../lib/problems.js";
import { t } from "../lib/words.js";
import { keptFor } from "../room/keyring.js";
import { runCheck } from "./panel.js";
import { describe } from "./report.js";

const LISTED_TOTALS = 12;
const { room = "", roll: rollId, subject } = byId("check").dataset;

/** @type {(signal: AbortSignal, showProgress: ShowProgress) => Promise<Finding>} */
async function check(signal, showProgress) {
  const proof = rollId ? await terning.proof(rollId, { signal }) : undefined;
  const outcome = proof?.results ? [outcomeOf(proof)] : [];
  if (proof && subject === "roll")
    return describe(await verify(proof, { key: await terning.logKey() }), outcome);

  const { last_seq } = await terning.getRoom(room, { signal });
  /** @param {Client} reader */
  const verifyAs = (reader) =>
    reader.verifyRoom(room, {
      since: proof,
      signal,
      onProgress: ({ rolls }) => showProgress(rolls, rolls / last_seq),
    });
  // A token lets its holder's hidden rolls be checked too. One that has been revoked must not stop the check.
  const report = await verifyAs(terning.withToken(keptFor(room)?.token ?? null)).catch((error) => {
    if (refusedWith(error, 401)) return verifyAs(terning);
    throw error;
  });
  return describe(report, outcome);
}

/**
 * The page's own dice came from the server unchecked, so the report says what the checked ones are.
 * @param {Roll} roll
 */
function outcomeOf({ seq, notation, results }) {
  const totals = (results ?? []).map(({ total }) => total);
  const listed = totals.slice(0, LISTED_TOTALS).join(", ") + (totals.length > LISTED_TOTALS ? " …" : "");
  return t("check.proved.roll", { seq: String(seq), notation: notation ?? "", totals: listed });
}

byId("check-start").addEventListener("click", () => runCheck(check));
show(byId("check"), true);
