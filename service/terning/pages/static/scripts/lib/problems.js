/** Failures, in the page's language. */

import {
  ApiError,
  CheckError,
  ContradictionError,
  LaterFormatError,
  NotationError,
  terning,
  VoidError,
} from "./client.js";
import { bringIntoView, button, byId, fill, make } from "./dom.js";
import { download } from "./take-away.js";
import { explain, hasText, t } from "./words.js";

/** A failure whose message is for the visitor. */
export class Failure extends Error {}

/**
 * Whether the server refused with one of these statuses.
 * @param {unknown} error
 * @param {number[]} statuses
 */
export const refusedWith = (error, ...statuses) =>
  error instanceof ApiError && statuses.includes(error.status);

/**
 * Whether the request may have been carried out, or may succeed if it is sent again.
 * @param {unknown} error
 */
export const isPassing = (error) => error instanceof ApiError && error.passing;

/**
 * Whether an answer failed its own check, as opposed to contradicting an earlier one or telling of a void.
 * @param {unknown} error
 */
export const failedCheck = (error) =>
  error instanceof CheckError && !(error instanceof ContradictionError || error instanceof VoidError);

/**
 * The text to show for a failure. A contradiction also raises the page's warning. A bug is thrown on.
 * @param {unknown} error
 */
export function report(error) {
  if (error instanceof Failure) return error.message;
  if (error instanceof ApiError) return describe(error);
  if (error instanceof NotationError) return t("device.cannot_read");
  if (error instanceof ContradictionError) return warn(error);
  if (error instanceof LaterFormatError) return t("problem.later_format");
  if (error instanceof CheckError) return t("problem.unchecked");
  throw error;
}

/** @param {ApiError} error */
function describe({ status, problem }) {
  const [first] = problem.errors ?? [];
  if (first?.code) return explain({ ...first, code: first.code });
  const key = [`problem.field.${first?.pointer.split("/")[1]}`, `problem.${status}`].find(hasText);
  if (key) return t(key);
  if (status === 0 || status >= 500) return t("problem.outage");
  return t("problem.other", { detail: problem.detail });
}

/** @param {ContradictionError} error */
function warn({ code, room, remembered }) {
  const save = () => download(new Blob([String(remembered)]), `terning-${code}.txt`);
  const goOn = async () => {
    await (code === "key" ? terning.forgetKey() : terning.forget(String(room)));
    location.reload();
  };
  const choices = [
    button(t(`warning.${code}.save`), save),
    button(t(`warning.${code}.go_on`), goOn, { id: "go-on" }),
  ];
  const keys = make("div", { class: "stack" });
  fill(
    byId("warning"),
    make("p", {}, t(`warning.${code}`)),
    code === "key" && keys,
    make("div", { class: "row" }, ...choices),
  );
  if (code === "key") showKeys(keys, String(remembered));
  bringIntoView(byId("warning"));
  return t("problem.contradiction");
}

/**
 * Show the old key and the new, so that the visitor can hold the new against one that the operator gives them.
 * @param {Element} place
 * @param {string} old
 */
async function showKeys(place, old) {
  const log = await terning.log().catch(() => null);
  const line = (/** @type {string} */ which, /** @type {string | undefined} */ key) =>
    key && make("p", {}, `${t(`warning.key.${which}`)} `, make("code", { id: `${which}-key` }, key));
  fill(place, line("old", old), line("new", log?.keys[0]));
}
