/** The page /verify. It reads the visitor's files where they are, and makes no request. */

/** @import { ShowProgress } from "./panel.js" */

import "../lib/every-page.js";
import { VerifierKey } from "../../../client/log/notes.js";
import { checkEvidence, reportOn } from "../../../client/verify/verify.js";
import { CheckError } from "../lib/client.js";
import { byId, inputById, show } from "../lib/dom.js";
import { Failure } from "../lib/problems.js";
import { t } from "../lib/words.js";
import { findingOf, runCheck, withdraw } from "./panel.js";
import { combine, describe } from "./report.js";
import { RollList } from "./rolls.js";

// No evidence is as short as this, and a key is shorter.
const LONGEST_KEY_FILE = 400;
const [evidence, since, key, sinceKey] = ["evidence", "since", "key", "since-key"].map(inputById);

/** @type {File[]} */
let files = [];
let choices = 0;

function start() {
  if (files.length === 0) return withdraw();
  const chosen = files;
  const options = { key: key.value, since: since.files?.[0], sinceKey: sinceKey.value.trim() || undefined };
  runCheck(async (signal, showProgress) => {
    const findings = [];
    for (const file of chosen) {
      signal.throwIfAborted();
      const finding = await check(file, { ...options, signal }, showProgress).catch(findingOf);
      findings.push({ ...finding, file: file.name });
    }
    return combine(findings);
  });
}

/**
 * @param {File} file
 * @param {{key: string, since?: File, sinceKey?: string, signal: AbortSignal}} options
 * @param {ShowProgress} showProgress
 */
async function check(file, options, showProgress) {
  const [verifier, list] = [await VerifierKey.read(options.key), new RollList()];
  /** @param {{rolls: number, read: number}} progress */
  const onProgress = ({ rolls, read }) => showProgress(rolls, read / file.size);
  const report = await reportOn(() =>
    checkEvidence(file, verifier, { ...options, onProgress }, (record) => list.add(record)),
  ).catch((cause) => {
    // A browser refuses to read a folder, or a file that has changed since it was chosen.
    throw cause instanceof CheckError ? cause : new Failure(t("verify.unread"), { cause });
  });
  const proved = [
    t("check.proved.room", { room: report.room ?? "", key: `${verifier.origin}+${verifier.id}` }),
  ];
  if (options.since) proved.push(t("check.proved.since", { file: options.since.name }));
  const { verdict, headline, details = [] } = describe(report, proved);
  if (verdict === "verified") return { verdict, headline, details: [...(await list.draw()), ...details] };
  const endsEarly = report.code === "seal" || (report.code === "cut_off" && list.lastSeq > 0);
  const where = endsEarly ? ` ${t("verify.ends_early", { seq: String(list.lastSeq + 1) })}` : "";
  return { verdict, headline: headline + where, details };
}

/**
 * Shows files as an input's choice. They go in as copies with no path, because a browser tells of no change
 * when the same path is chosen again, though the file may have been edited.
 * @param {HTMLInputElement} input
 * @param {File[]} chosen
 */
function hold(input, chosen) {
  const copies = new DataTransfer();
  for (const file of chosen) copies.items.add(new File([file], file.name));
  input.files = copies.files;
}

/** @param {File} file */
async function keyIn(file) {
  const text = file.size <= LONGEST_KEY_FILE ? await file.text().catch(() => "") : "";
  return /^\S+\+[0-9a-f]{8}\+\S+$/.test(text.trim()) ? text.trim() : null;
}

/**
 * A file that holds a key is the key, and the others are the evidence. A key alone leaves the evidence as it is.
 * @param {File[]} given
 */
async function take(given) {
  withdraw();
  const choice = ++choices;
  const keys = await Promise.all(given.map(keyIn));
  if (choice !== choices) return;
  const others = given.filter((_, nth) => !keys[nth]);
  if (others.length > 0 || given.length === 0) files = others;
  key.value = keys.find(Boolean) ?? key.value;
  hold(evidence, files);
  start();
}

/** @param {File[]} earlier */
function compareWith(earlier) {
  hold(since, earlier);
  show(byId("since-remove"), earlier.length);
  start();
}

/** @param {DragEvent} event */
const bringsEvidence = (event) => event.dataTransfer?.types.includes("Files") && event.target !== since;

document.addEventListener("dragover", (event) => {
  if (!bringsEvidence(event)) return;
  event.preventDefault();
  byId("drop").classList.add("over");
});
document.addEventListener("dragleave", () => byId("drop").classList.remove("over"));
document.addEventListener("drop", (event) => {
  byId("drop").classList.remove("over");
  if (!bringsEvidence(event)) return;
  event.preventDefault();
  take([...(event.dataTransfer?.files ?? [])]);
});
evidence.addEventListener("change", () => take([...(evidence.files ?? [])]));
since.addEventListener("change", () => compareWith([...(since.files ?? [])]));
byId("since-remove").addEventListener("click", () => compareWith([]));
for (const field of [key, sinceKey]) field.addEventListener("input", withdraw);
byId("verify").addEventListener("submit", (event) => {
  event.preventDefault();
  take([...(evidence.files ?? [])]);
});
