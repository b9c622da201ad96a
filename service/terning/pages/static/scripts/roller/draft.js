/** The roller's controls as plain data: how an edit changes a draft, and what a draft's fields mean. */

/** @import { Band, Choice, Draft, Setup, Wording } from "../types.js" */
/** @import { Rule } from "./numbers.js" */

import {
  constantOf,
  gapIn,
  labelIn,
  plainOf,
  tryParse,
  withCount,
  withModifier,
  write,
  written,
} from "../dice/shape.js";
import { readTable, tableText } from "../dice/table.js";
import { fitsFaces, parseCanonical, plainText, readBand } from "../lib/client.js";
import { page } from "../lib/page.js";
import { mentions, sameWords, t } from "../lib/words.js";
import { readNumber } from "./numbers.js";

/** @type {Record<string, Rule>} */
export const RULES = { ...page.ranges, rounds: { ...page.ranges.rounds, roundsDown: true } };

/** These fields only show parts of the notation, and editing one rewrites it. */
export const PICKS = ["count", "sides", "modifier"];

export const DEFAULT_DICE = "2d6";

const LEADING_COUNT = /(?<=^\s*(?:\/\w+\s+)?)(?<!\d)\d*(?=[dt][\df%])/i;
const BLANK = { rounds: "1", max_throws: "", faces: "", bands: "" };
const EXAMPLE_FIELDS = /** @type {Draft["fromExample"]} */ (Object.keys(BLANK));
/** @type {Record<string, Draft["fromExample"]>} What an edit of each field takes away of an example. */
const ENDED_BY = {
  notation: EXAMPLE_FIELDS,
  modifier: ["faces"],
  sides: EXAMPLE_FIELDS,
  faces: EXAMPLE_FIELDS,
  bands: EXAMPLE_FIELDS,
};

/**
 * The fields that hold a canonical form. People may differ on what it would mean if typed, but here it is settled.
 * @param {string} notation
 * @param {string} replaced The text that it takes the place of, whose label it keeps.
 */
export const settled = (notation, replaced = "") => ({
  notation: [written(notation), labelIn(replaced)].filter(Boolean).join(" # "),
  strict: false,
});

/**
 * The dialect that the notation is read in. The visitor's choice waits while the field holds a settled form.
 * @param {Wording} wording
 */
export const dialectOf = ({ strict, dialect }) => (strict ? dialect : "");

/**
 * The fields that hold a setup.
 * @param {Setup} setup
 */
export const fieldsOf = ({ notation, rounds, max_throws, faces = [], bands = [] }) => ({
  ...settled(notation),
  rounds: String(rounds),
  max_throws: String(max_throws ?? ""),
  faces: faces.join("\n"),
  bands: tableText(bands),
  chosen: null,
  pick: null,
  fromExample: [],
  roundedFrom: undefined,
});

/**
 * A link's bands as a table. One that cannot be read stays as it is, for the table's field to refuse.
 * @param {string[]} linked
 */
export function linkedTable(linked = []) {
  try {
    return tableText(linked.map(readBand));
  } catch (error) {
    if (error instanceof TypeError) return linked.join("\n");
    throw error;
  }
}

/** @param {Pick<Draft, "bands">} draft */
export const tableIn = ({ bands }) => readTable(bands, page.limits);

/**
 * The names that a setup, a roll or a table gives its faces and totals.
 * @param {{faces?: string[] | null, bands?: Band[] | null}} named
 */
export const namesOf = ({ faces, bands }) => [...(faces ?? []), ...(bands ?? []).map(({ name }) => name)];

/**
 * @param {Draft} draft
 * @param {Setup} example
 * @returns {Draft}
 */
export const withExample = (draft, example) => ({
  ...draft,
  ...fieldsOf(example),
  ownCount: false,
  fromExample: EXAMPLE_FIELDS,
});

/**
 * The draft with one reading of its notation. Rounds that come with it go with it, as an example's do.
 * @param {Draft} draft
 * @param {Choice} choice
 * @returns {Draft}
 */
export function withChoice(draft, { notation, rounds }) {
  const wording = dialectOf(draft) ? { notation } : { notation: written(notation), strict: !draft.dialect };
  const chosen = asChosen({ ...draft, ...wording });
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
  const table = tableIn(draft);
  const commented = mentions(draft.notation, words) && !mentions(setup.notation, words);
  const next = {
    ...draft,
    ...(commented && settled(setup.notation)),
    // A table that lacks a row cannot be rolled, so all of it goes.
    bands: (table.fault ? mentions(draft.bands, words) : !namesOf(table).every(isKept)) ? "" : draft.bands,
    chosen: draft.chosen && mentions(draft.chosen.notation, words) ? null : draft.chosen,
    formerFaces: undefined,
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
  const next = withNumberedFaces(withField(draft, field, text, setup));
  if (field === "bands") return withDiceForTable(next);
  return [...PICKS, "notation", "dialect", "faces"].includes(field) ? asChosen(next) : next;
}

/** @type {(draft: Draft) => Draft} */
function asChosen(draft) {
  const { notation, strict, dialect } = draft;
  return { ...draft, chosen: notation.trim() ? { notation, strict, dialect } : null };
}

/**
 * The draft with the dice that its table calls for. The visitor's own stay unless only the table's fit, and
 * come back when they fit again, as they may while rows are typed.
 * @type {(draft: Draft) => Draft}
 */
function withDiceForTable(draft) {
  const { bands, dice, fault } = tableIn(draft);
  const { chosen } = draft;
  if (fault) return draft;
  const fits = (/** @type {string} */ text) => {
    const notation = tryParse(text, false);
    return !notation || gapIn(bands, notation) === undefined;
  };
  const yields = dice && (!chosen || (!dialectOf(chosen) && !fits(chosen.notation) && fits(dice)));
  return { ...draft, ...(yields ? settled(dice) : chosen), pick: null };
}

/**
 * The dice whose values are these names, if they are all whole numbers.
 * @param {number} count
 * @param {string[]} names
 */
function numberedDice(count, names) {
  const values = names.map((name) => name.replace("−", "-"));
  if (!values.every((value) => /^[-+]?\d+$/.test(value))) return null;
  return tryParse(`${count}d{${values.map(Number).join(",")}}`, false);
}

/**
 * The draft with its faces' names as values, where several dice have only numbers for names and are added up.
 * @type {(draft: Draft) => Draft}
 */
export function withNumberedFaces(draft) {
  const [names, plain] = [namesIn(draft.faces), tryParse(draft.notation, false)];
  const several = plain && plain.dice > 1 && !plain.terms[0].unique && fitsFaces(plain, names);
  const numbered = several && numberedDice(plain.dice, names);
  return numbered ? { ...draft, ...settled(numbered.canonical) } : draft;
}

/**
 * Whether the dice have these names as their values, and so need no names.
 * @param {string} canonical
 * @param {string[]} names
 */
export function hasValues(canonical, names) {
  const [{ count, notation, unique }] = parseCanonical(canonical).terms;
  return !unique && numberedDice(count, names)?.canonical === notation;
}

/** @type {typeof edited} */
function withField(draft, field, text, setup) {
  const { tree, terms, canonical } =
    (!dialectOf(draft) && tryParse(draft.notation, draft.strict)) || parseCanonical(setup.notation);
  const [{ count, unique, custom }] = terms;
  const own = { ...draft, fromExample: draft.fromExample.filter((name) => name !== field) };
  const next = withoutExample(own, ENDED_BY[field] ?? []);
  if (field === "notation") return { ...next, notation: text, strict: true, pick: null, ownCount: true };
  if (field === "rounds") return { ...next, rounds: text, roundedFrom: undefined };
  if (field === "faces") {
    const sides = namesIn(text).length;
    if (sides < 2) return { ...next, faces: text };
    // Names are for drawing one of them, unless the visitor has asked for several dice.
    const several = draft.ownCount && terms.length === 1 && (unique || custom || plainOf(canonical));
    const dice = several ? `${count}d${sides}${unique ? "u" : ""}` : `1d${sides}`;
    return { ...next, ...settled(dice), faces: text, formerFaces: undefined, pick: null };
  }
  if (!PICKS.includes(field)) return { ...next, [field]: text };

  const picked = { ...next, pick: { field, text }, ownCount: next.ownCount || field === "count" };
  const read = readPick(picked.pick);
  if ("error" in read) return picked;
  const { value } = read;
  if (field === "sides") {
    // Names, and rules such as `!6`, speak of one kind of die, so another kind starts plain.
    const plain = settled(plainText({ count, sides: value, modifier: constantOf(tree) }));
    return { ...picked, ...plain, faces: "", formerFaces: next.faces || next.formerFaces };
  }
  // The pages can spell only Terning's notation, but a count is written alike in every dialect.
  if (field === "count" && dialectOf(draft) && LEADING_COUNT.test(draft.notation))
    return { ...picked, notation: draft.notation.replace(LEADING_COUNT, String(value)) };
  const notation = write((field === "count" ? withCount : withModifier)(tree, value));
  return { ...picked, ...settled(notation, draft.notation) };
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
  const { bands, fault } = tableIn(draft);
  if (fault)
    errors.bands = t(`field.bands.${fault.code}`, {
      max: page.limits.bands,
      length: page.limits.bandLength,
      ...fault.params,
    });
  const named = { ...(names.length > 0 && { faces: names }), ...(bands.length > 0 && { bands }) };
  return { errors, fields: { rounds, max_throws, ...named } };
}
