/** The roller's controls as plain data: how an edit changes a draft, and what a draft's fields mean. */

/** @import { Choice, Draft, Setup } from "../types.js" */
/** @import { Rule } from "./numbers.js" */

import { constantOf, tryParse, withCount, withModifier, write, written } from "../dice/shape.js";
import { parseCanonical, plainText } from "../lib/client.js";
import { page } from "../lib/page.js";
import { mentions, sameWords, t } from "../lib/words.js";
import { readNumber } from "./numbers.js";

/** @type {Record<string, Rule>} */
export const RULES = { ...page.ranges, rounds: { ...page.ranges.rounds, roundsDown: true } };

/** These fields only show parts of the notation, and editing one rewrites it. */
export const PICKS = ["count", "sides", "modifier"];

const BLANK = { rounds: "1", max_throws: "", faces: "" };
const EXAMPLE_FIELDS = /** @type {Draft["fromExample"]} */ (Object.keys(BLANK));

/**
 * The fields that hold a canonical form. People may differ on what it would mean if typed, but here it is settled.
 * @param {string} notation
 */
export const settled = (notation) => ({ notation: written(notation), strict: false, dialect: "" });

/**
 * The fields that hold a setup.
 * @param {Setup} setup
 */
export const fieldsOf = ({ notation, rounds, max_throws, faces = [] }) => ({
  ...settled(notation),
  rounds: String(rounds),
  max_throws: String(max_throws ?? ""),
  faces: faces.join("\n"),
  pick: null,
  fromExample: [],
  roundedFrom: undefined,
});

/**
 * @param {Draft} draft
 * @param {Setup} example
 * @returns {Draft}
 */
export const withExample = (draft, example) => ({
  ...draft,
  ...fieldsOf(example),
  fromExample: EXAMPLE_FIELDS,
});

/**
 * The draft with one reading of its notation. Rounds that come with it go with it, as an example's do.
 * @param {Draft} draft
 * @param {Choice} choice
 * @returns {Draft}
 */
export function withChoice(draft, { notation, rounds }) {
  const chosen = { ...draft, notation: draft.dialect ? notation : written(notation), strict: true };
  if (!rounds) return chosen;
  return { ...chosen, rounds: String(rounds), roundedFrom: undefined, fromExample: ["rounds"] };
}

/**
 * The draft without erased words, which its next roll would write back.
 * @param {Draft} draft
 * @param {string[]} words
 * @param {Setup} setup The last one that could be read.
 * @returns {Draft}
 */
export function withoutWords(draft, words, setup) {
  const isKept = (/** @type {string} */ name) => !words.some((word) => sameWords(word, name));
  const commented = mentions(draft.notation, words) && !mentions(setup.notation, words);
  const next = {
    ...draft,
    ...(commented && settled(setup.notation)),
    player: isKept(draft.player) ? draft.player : "",
    label: mentions(draft.label, words) ? "" : draft.label,
  };
  const faces = namesIn(draft.faces);
  return faces.every(isKept) ? next : edited(next, "faces", faces.filter(isKept).join("\n"), setup);
}

/**
 * The draft after one control has changed.
 * @param {Draft} draft
 * @param {string} field
 * @param {string} text
 * @param {Setup} setup The last one that could be read.
 * @returns {Draft}
 */
export function edited(draft, field, text, setup) {
  const { tree, terms } =
    (!draft.dialect && tryParse(draft.notation, draft.strict)) || parseCanonical(setup.notation);
  const [{ count, unique }] = terms;
  const next = { ...draft, fromExample: draft.fromExample.filter((name) => name !== field) };
  if (field === "notation")
    return { ...withoutExample(next, EXAMPLE_FIELDS), notation: text, strict: true, pick: null };
  if (field === "rounds") return { ...next, rounds: text, roundedFrom: undefined };
  if (field === "faces") {
    const sides = namesIn(text).length;
    if (sides < 2) return { ...next, faces: text };
    return { ...next, ...settled(`${count}d${sides}${unique ? "u" : ""}`), faces: text, pick: null };
  }
  if (!PICKS.includes(field)) return { ...next, [field]: text };

  const picked = { ...withoutExample(next, field === "count" ? [] : ["faces"]), pick: { field, text } };
  const read = readPick(picked.pick);
  if ("error" in read) return picked;
  const { value } = read;
  // Rules such as `!6` speak of one kind of die, so another kind starts plain.
  const notation =
    field === "sides"
      ? plainText({ count, sides: value, modifier: constantOf(tree) })
      : write((field === "count" ? withCount : withModifier)(tree, value));
  return { ...picked, ...settled(notation) };
}

/**
 * The draft without what an example put in these fields.
 * @param {Draft} draft
 * @param {Draft["fromExample"]} fields
 * @returns {Draft}
 */
function withoutExample(draft, fields) {
  const blanks = draft.fromExample.filter((name) => fields.includes(name)).map((name) => [name, BLANK[name]]);
  return {
    ...draft,
    ...Object.fromEntries(blanks),
    fromExample: draft.fromExample.filter((name) => !fields.includes(name)),
  };
}

/**
 * The draft with a fraction of rounds replaced by the number that it is taken as.
 * @param {Draft} draft
 * @returns {Draft}
 */
export function withWholeRounds(draft) {
  const read = readNumber(draft.rounds, RULES.rounds);
  if (!("value" in read && read.rounded)) return draft;
  return { ...draft, rounds: String(read.value), roundedFrom: draft.rounds.trim() };
}

/** @param {{field: string, text: string}} pick */
const readPick = ({ field, text }) =>
  readNumber(field === "modifier" ? text.trim() || "0" : text, RULES[field]);

/** @param {string} text */
export const namesIn = (text) =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

/**
 * All of a setup but its notation, and what is wrong with any of those fields.
 * @param {Draft} draft
 */
export function readFields(draft) {
  /** @type {Record<string, string>} */
  const errors = {};
  /**
   * @param {string} field
   * @param {ReturnType<typeof readNumber>} read
   */
  const take = (field, read) => {
    if ("value" in read) return read.value;
    errors[field] = read.error;
    return 1;
  };
  if (draft.pick) take(draft.pick.field, readPick(draft.pick));
  const rounds = take("rounds", readNumber(draft.rounds.trim() || "1", RULES.rounds));
  const limited = draft.max_throws.trim() !== "";
  const max_throws = limited ? take("max_throws", readNumber(draft.max_throws, RULES.max_throws)) : null;
  const names = namesIn(draft.faces);
  const { faces: max, faceLength: length } = page.limits;
  if (names.length === 1 || names.length > max || names.some((name) => [...name].length > length))
    errors.faces = t("field.faces.range", { max, length });
  return { errors, fields: { rounds, max_throws, faces: names.length > 0 ? names : undefined } };
}
