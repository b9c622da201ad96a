/** The page /verify. It reads the visitor's files where they are, and makes no request. */

import "../lib/every-page.js";
import { CheckError, verify } from "../lib/client.js";
import { byId, inputById } from "../lib/dom.js";
import { Failure } from "../lib/problems.js";
import { t } from "../lib/words.js";
import { runCheck } from "./panel.js";
import { describe } from "./report.js";

// No evidence is as short as this, and a key is shorter.
const LONGEST_KEY_FILE = 400;
const [evidence, since, key] = ["evidence", "since", "key"].map(inputById);

function start() {
  const [file, earlier] = [evidence.files?.[0], since.files?.[0]];
  if (!file) return;
  runCheck(async (signal, showProgress) => {
    const report = await verify(file, {
      key: key.value,
      since: earlier,
      signal,
      onProgress: ({ rolls, read }) => showProgress(rolls, read / file.size),
    }).catch((cause) => {
      // A browser refuses to read a folder, or a file that has changed since it was chosen.
      throw cause instanceof CheckError ? cause : new Failure(t("verify.unread"), { cause });
    });
    const room = t("check.proved.room", { room: report.room ?? "" });
    return describe(report, earlier ? [room, t("check.proved.since")] : [room]);
  });
}

/** @param {File} file */
async function keyIn(file) {
  const text = file.size <= LONGEST_KEY_FILE ? await file.text().catch(() => "") : "";
  return /^\S+\+[0-9a-f]{8}\+\S+$/.test(text.trim()) ? text.trim() : null;
}

/**
 * A dropped file is the key if it holds one, and otherwise the evidence.
 * @param {File[]} files
 */
async function take(files) {
  for (const file of files) {
    const text = await keyIn(file);
    if (text) key.value = text;
    else {
      const chosen = new DataTransfer();
      chosen.items.add(file);
      evidence.files = chosen.files;
    }
  }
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
for (const input of [evidence, since]) input.addEventListener("change", start);
byId("verify").addEventListener("submit", (event) => {
  event.preventDefault();
  start();
});
