/** "Check this game", on a room's page and on a roll's. */

/** @import { Client, Roll } from "../lib/client.js" */
/** @import { RecordedRoll } from "../types.js" */
/** @import { ShowProgress } from "./panel.js" */
/** @import { Finding } from "./report.js" */

import { glimpseOf, listed } from "../dice/round.js";
import { terning, verify } from "../lib/client.js";
import { byId, show } from "../lib/dom.js";
import { Failure, refusedWith } from "../lib/problems.js";
import { clock, t } from "../lib/words.js";
import { tokensFor } from "../room/keyring.js";
import { present, runCheck } from "./panel.js";
import { describe } from "./report.js";

const { room = "", roll: rollId, subject } = byId("check").dataset;
const feed = document.getElementById("feed");
/** @type {WeakMap<Finding, number>} How many rolls a verified history had. */
const covered = new WeakMap();
/** @type {Finding | null} */
let shown = null;

/** @type {(signal: AbortSignal, showProgress: ShowProgress) => Promise<Finding>} */
async function check(signal, showProgress) {
  const proof = rollId ? await terning.proof(rollId, { signal }) : undefined;
  const outcome = proof?.results ? [outcomeOf(proof)] : [];
  /** @param {Roll} roll */
  const checkAlone = async (roll) => {
    const { commits, forgotten } = await terning.sentCommits(room);
    return describe(
      { ...(await verify(roll, { key: await terning.logKey(), commits })), forgotten },
      outcome,
    );
  };
  if (proof && subject === "roll") return checkAlone(proof);

  /** @param {Client} reader */
  const checkAs = async (reader) => {
    const { last_seq } = await reader.getRoom(room, { signal });
    const report = await reader.verifyRoom(room, {
      since: proof,
      signal,
      onProgress: ({ rolls }) => showProgress(rolls, rolls / last_seq),
    });
    const finding = describe(report, [...outcome, t("check.proved.when", { time: clock(Date.now()) })]);
    if (report.verdict === "verified") covered.set(finding, report.rolls);
    return finding;
  };
  // A token opens a members-only room, and its holder's hidden rolls. A revoked one must not stop the check.
  for (const reader of [...tokensFor(room).map((token) => terning.withToken(token)), terning]) {
    try {
      return await checkAs(reader);
    } catch (error) {
      if (!refusedWith(error, 401, 403)) throw error;
    }
  }
  if (!proof) throw new Failure(t("check.members_only"));
  const alone = await checkAlone(proof);
  return { ...alone, headline: `${alone.headline} ${t("check.members_only.roll")}` };
}

/** Takes a green verdict back when a newer roll arrives, since it would seem to cover the whole list. */
function noteNewerRolls() {
  const count = shown ? covered.get(shown) : undefined;
  const newest = feed?.querySelector("li")?.value ?? 0;
  if (!shown || count === undefined || newest <= count) return;
  shown = { ...shown, verdict: "not_checked", headline: t("check.newer", { count }) };
  present(shown);
}

/**
 * The report's line on what the checked dice are, since the page's own came from the server unchecked.
 * @param {Roll} roll
 */
function outcomeOf(roll) {
  const { seq, notation, results, faces } = roll;
  const totals = (results ?? []).map(({ total }) => total);
  const dice = faces ? glimpseOf(/** @type {RecordedRoll} */ (roll)) : listed(totals);
  return t("check.proved.roll", { seq: String(seq), notation: notation ?? "", totals: dice });
}

byId("check-start").addEventListener("click", async () => {
  shown = null;
  shown = (await runCheck(check)) ?? shown;
  noteNewerRolls();
});
if (feed) new MutationObserver(noteNewerRolls).observe(feed, { childList: true });
show(byId("check"), true);
