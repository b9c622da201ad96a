/** From a draft to a setup. The server reads every spelling; the browser reads the usual ones at once. */

/** @import { Choice, Draft, Meaning, Remark, Setup } from "../types.js" */

import { plainOf } from "../dice/shape.js";
import { ApiError, fitsFaces, NotationError, parse, parseCanonical, terning } from "../lib/client.js";
import { page } from "../lib/page.js";
import { isPassing, report } from "../lib/problems.js";
import { t } from "../lib/words.js";
import { readFields } from "./draft.js";

// After this long, what the browser can read by itself will do.
const LONGEST_WAIT_MS = 5000;

/**
 * @typedef {object} Reading Has a setup, or else refusals.
 * @property {Setup} [setup]
 * @property {Meaning} [meaning]
 * @property {Record<string, string | Remark>} refusals By field.
 * @property {boolean} [outage] Whether the server was asked, and did not answer.
 */

/**
 * @param {Draft} draft
 * @returns {Reading}
 */
export function readHere(draft) {
  const { errors, fields } = readFields(draft);
  if (Object.keys(errors).length > 0) return { refusals: errors };
  if (draft.notation.trim() === "") return refuse({ code: "empty" });
  if (draft.dialect) return { refusals: { notation: t("device.cannot_read") } };
  try {
    const hidden = draft.device || draft.secrecy !== "";
    const { canonical, dice } = parse(draft.notation, { strict: draft.strict, hidden });
    const max = page.limits.dice;
    const params = { max, dice: dice * fields.rounds, rounds: Math.floor(max / dice) };
    if (params.dice > max) return refuse({ code: "too_many_dice", params });
    return accept({ notation: canonical, ...fields }, rangeOf(canonical));
  } catch (error) {
    if (!(error instanceof NotationError)) throw error;
    return { refusals: { notation: t("device.cannot_read") } };
  }
}

/**
 * @param {Draft} draft
 * @returns {Promise<Reading>}
 */
export async function readOnServer(draft) {
  const { errors, fields } = readFields(draft);
  if (Object.keys(errors).length > 0 || draft.notation.trim() === "") return readHere(draft);
  const here = readHere(draft);
  const signal = here.setup && AbortSignal.timeout(LONGEST_WAIT_MS);
  try {
    const { notices, secret, ...meaning } = await ask({ ...draft, rounds: fields.rounds }, signal);
    // This route answers what a roll would refuse.
    if (draft.strict && notices.length > 0) return refuse(await explained(notices[0], draft));
    if (secret && !draft.secrecy) return refuse({ code: "secret_command" });
    return accept({ notation: meaning.notation, ...fields }, meaning);
  } catch (error) {
    const outage = signal?.aborted || isPassing(error);
    if (here.setup && outage) return { ...here, outage };
    const remark = error instanceof ApiError ? error.problem.errors?.[0] : undefined;
    return remark?.code
      ? refuse(await explained({ ...remark, code: remark.code }, draft))
      : { refusals: { notation: report(error) }, outage };
  }
}

/**
 * What the server makes of a notation, in the page's language.
 * @param {{notation: string, dialect: string, rounds?: number}} text
 * @param {AbortSignal} [signal]
 */
function ask({ notation, dialect, rounds }, signal) {
  // The server must guess whether a + in a query was a space, and need not guess about a no-break space.
  const query = { notation: notation.replaceAll(" ", "\u00A0"), dialect: dialect || undefined, rounds };
  return terning.setup({ ...query, explain: page.language }, { signal });
}

/**
 * The remark with each reading put in words. One whose words do not come is offered without them.
 * @param {Remark} remark
 * @param {Draft} draft
 * @returns {Promise<Remark>}
 */
async function explained(remark, { dialect }) {
  const signal = AbortSignal.timeout(LONGEST_WAIT_MS);
  const inWords = (/** @type {Choice} */ choice) =>
    ask({ notation: choice.notation, dialect }, signal).then(
      ({ explanation }) => ({ ...choice, explanation }),
      () => choice,
    );
  return { ...remark, readings: await Promise.all((remark.readings ?? []).map(inWords)) };
}

/**
 * @param {Setup} setup
 * @param {Meaning} [meaning]
 * @returns {Reading}
 */
function accept(setup, meaning) {
  if (!setup.faces) return { setup, meaning, refusals: {} };
  if (fitsFaces(parseCanonical(setup.notation), setup.faces)) return { setup, refusals: {} };
  return { refusals: { faces: t("field.faces.misfit", { sides: setup.faces.length }) } };
}

/**
 * @param {Remark} remark
 * @returns {Reading}
 */
const refuse = (remark) => ({
  refusals: {
    [remark.code.startsWith("too_many_") && remark.params?.rounds ? "rounds" : "notation"]: remark,
  },
});

/** @param {string} canonical */
function rangeOf(canonical) {
  const plain = plainOf(canonical);
  if (!plain) return undefined;
  const { count, sides, modifier } = plain;
  return { min: count + modifier, max: count * sides + modifier };
}
