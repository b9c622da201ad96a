/** From a draft to a setup. The server reads every spelling; the browser reads the usual ones at once. */

/** @import { Band, Choice, Draft, Meaning, Remark, Setup } from "../types.js" */

import { DIALECTS, doubtAbout } from "../dice/readings.js";
import { gapIn, plainOf, tryParse } from "../dice/shape.js";
import { ApiError, fitsFaces, NotationError, parse, parseCanonical, terning } from "../lib/client.js";
import { page } from "../lib/page.js";
import { isPassing, report } from "../lib/problems.js";
import { t } from "../lib/words.js";
import { dialectOf, hasValues, readFields } from "./draft.js";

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
  const dialect = DIALECTS[dialectOf(draft)];
  if (dialect && !dialect.shared.test(draft.notation.trim()))
    return { refusals: { notation: t("device.dialect", dialect) } };
  try {
    const hidden = draft.device || draft.secrecy !== "";
    const notation = parse(draft.notation, { strict: draft.strict, hidden });
    const { canonical, dice } = notation;
    const max = page.limits.dice;
    const params = { max, dice: dice * fields.rounds, rounds: Math.floor(max / dice) };
    if (params.dice > max) return refuse({ code: "too_many_dice", params });
    const total = gapIn(fields.bands ?? [], notation);
    if (total !== undefined) return refuse({ code: "bands_gap", params: { total } });
    return accept({ notation: canonical, ...fields }, rangeOf(canonical));
  } catch (error) {
    if (!(error instanceof NotationError)) throw error;
    const hint = t(tryParse(draft.notation, false) ? "device.ambiguous" : "device.cannot_read");
    return { refusals: { notation: doubtAbout(draft.notation) ?? hint } };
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
    const { notices, secret, ...meaning } = await ask(
      { ...draft, dialect: dialectOf(draft), rounds: fields.rounds, bands: fields.bands },
      signal,
    );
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
 * @param {{notation: string, dialect: string, rounds?: number, bands?: Band[]}} text
 * @param {AbortSignal} [signal]
 */
function ask({ notation, dialect, rounds, bands }, signal) {
  // The server must guess whether a + in a query was a space, and need not guess about a no-break space.
  const query = { notation: notation.replaceAll(" ", "\u00A0"), dialect: dialect || undefined, rounds };
  // Only the totals matter here, and the names could make the address too long.
  const unnamed = bands?.map((band) => ({ ...band, name: "x" }));
  return terning.setup({ ...query, bands: unnamed, explain: page.language }, { signal });
}

/**
 * The remark with each reading put in words. One whose words do not come is offered without them.
 * @param {Remark} remark
 * @param {Draft} draft
 * @returns {Promise<Remark>}
 */
async function explained(remark, draft) {
  const dialect = dialectOf(draft);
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
function accept({ faces, ...setup }, meaning) {
  if (!faces || hasValues(setup.notation, faces)) return { setup, meaning, refusals: {} };
  if (fitsFaces(parseCanonical(setup.notation), faces)) return { setup: { ...setup, faces }, refusals: {} };
  return { refusals: { faces: t("field.faces.misfit", { sides: faces.length }) } };
}

/**
 * @param {Remark} remark
 * @returns {Reading}
 */
function refuse(remark) {
  const { code, params } = remark;
  if (code === "bands_gap") return { refusals: { bands: t("field.bands.gap", params) } };
  return { refusals: { [code.startsWith("too_many_") && params?.rounds ? "rounds" : "notation"]: remark } };
}

/** @param {string} canonical */
function rangeOf(canonical) {
  const plain = plainOf(canonical);
  if (!plain) return undefined;
  const { count, sides, modifier } = plain;
  return { min: count + modifier, max: count * sides + modifier };
}
