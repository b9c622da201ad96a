/** Runs one check at a time, and shows its progress and what it found. */

/** @import { Finding } from "./report.js" */

import { reportOfFault } from "../../../client/verify/verify.js";
import { CheckError, canCheck } from "../lib/client.js";
import { bringIntoView, byId, fill, show } from "../lib/dom.js";
import { report } from "../lib/problems.js";
import { steadily } from "../lib/steady.js";
import { t } from "../lib/words.js";
import { describe, headlineOf } from "./report.js";

/** @typedef {(rolls: number, fraction: number) => void} ShowProgress */

const bar = /** @type {HTMLProgressElement} */ (byId("check-bar"));
/** @type {AbortController | undefined} */
let running;

byId("check-stop").addEventListener("click", () => {
  running?.abort();
  present({ verdict: "not_checked", headline: t("check.stopped") });
  byId("check-start").focus();
});

/** Takes the verdict away, and ends any check that would have given one. */
export function withdraw() {
  running?.abort();
  steadily(() => byId("check-verdict").removeAttribute("data-verdict"));
  fill(byId("check-verdict"));
  fill(byId("check-report"));
  show(byId("check-report"), false);
  show(byId("check-progress"), false);
}

/**
 * Starts a check in place of any that is running, and returns what it found unless it was overtaken.
 * @param {(signal: AbortSignal, showProgress: ShowProgress) => Promise<Finding>} check
 */
export async function runCheck(check) {
  withdraw();
  running = new AbortController();
  const { signal } = running;
  bar.removeAttribute("value");
  fill(byId("check-count"), t("check.starting"));
  show(byId("check-progress"), true);

  const attempt = async () => {
    if (!(await canCheck())) throw new CheckError("unsupported", "WebCrypto with Ed25519 is missing");
    return check(signal, (rolls, fraction) => signal.aborted || showProgress(rolls, fraction));
  };
  const finding = await attempt().catch((error) => (signal.aborted ? null : findingOf(error)));
  if (!finding || signal.aborted) return null;
  present(finding);
  return finding;
}

/** @type {(error: unknown) => Finding} */
export function findingOf(error) {
  // This also raises the page's warning of a contradiction, which has the way to go on.
  const explanation = report(error);
  if (error instanceof CheckError) return describe(reportOfFault(error));
  return { verdict: "not_checked", headline: `${t("check.not_checked")} ${explanation}` };
}

/** @type {ShowProgress} */
function showProgress(rolls, fraction) {
  if (Number.isFinite(fraction)) bar.value = fraction;
  fill(byId("check-count"), t("check.progress", { count: rolls }));
}

/** @param {Finding} finding */
export function present(finding) {
  const { verdict, details = [] } = finding;
  const progress = byId("check-progress");
  const watched = !progress.hidden && progress.getBoundingClientRect().top < innerHeight;
  show(byId("check-progress"), false);
  steadily(() => byId("check-verdict").setAttribute("data-verdict", verdict));
  fill(byId("check-verdict"), ...headlineOf(finding));
  fill(byId("check-report"), ...details);
  show(byId("check-report"), details.length);
  // A visitor who has scrolled back to the game is left there, and a warning goes first.
  if (watched && !byId("warning").hasChildNodes()) bringIntoView(byId("check-verdict"));
}
