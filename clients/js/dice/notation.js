/** Reads canonical notation, the form that is signed, into a frozen tree. */

/** @import { Comparator, DiceTerm, Die, Expression, Notation, Selection, Trigger } from "./syntax.js" */

import { NotationError } from "../errors.js";
import { boundsOf } from "./bounds.js";
import { lastOperand, spell } from "./spelling.js";
import { isRounding } from "./total.js";
import { expectedThrows, MAX_THROWS_PER_DIE, valueRange } from "./triggers.js";

const MAX_LENGTH = 500;
const MAX_NUMBER = 1_000_000;
const MAX_SIDES = 10_000;
const MAX_LISTED_VALUES = 100;
const MAX_DICE = 1_000;

const ONE_DIE = /^1d(?:F|\d+|\{[^}]*\})/;
const SIGNED_TRIGGER = /[a-z!][<>=]+-/;
const ORDINARY = { fate: false, custom: false, listed: null, offset: 0 };

/**
 * @param {string} text
 * @returns {Notation}
 */
export function parseCanonical(text) {
  const reader = new NotationReader(text);
  reader.require(text.length <= MAX_LENGTH, `at most ${MAX_LENGTH} characters`);
  const tree = reader.expression();
  reader.require(reader.at === text.length, "its end");
  const { terms } = reader;
  const dice = terms.reduce((sum, { count }) => sum + count, 0);
  reader.require(dice >= 1 && dice <= MAX_DICE, `1 to ${MAX_DICE} dice`);
  const holdable = terms.every(
    (term) => !(term.rerolls.length || term.explode || term.unique || term.rolled),
  );
  return frozen({ canonical: spell(tree), tree, terms, dice, holdable });
}

/**
 * Whether these names can be the dice's faces, which takes plain dice with one side for each name.
 * @type {(notation: Notation, faces: string[]) => boolean}
 */
export const fitsFaces = ({ canonical, dice }, faces) =>
  [`${dice}d${faces.length}`, `${dice}d${faces.length}u`].includes(canonical);

/** @type {<T>(value: T) => T} */
function frozen(value) {
  if (value && typeof value === "object") Object.values(Object.freeze(value)).forEach(frozen);
  return value;
}

/** @type {(select: Selection | null, count: number) => boolean} */
const fits = (select, count) => !select || select.n + select.dropHigh + select.dropLow <= count;

/** @param {Expression} node */
const canBeAlike = (node) =>
  node.type === "dice" && !(node.rolled || node.unique || node.explode || node.select || node.success);

/** One method for each rule of the grammar. */
class NotationReader {
  at = 0;
  /** @type {DiceTerm[]} */
  terms = [];

  /** @param {string} text */
  constructor(text) {
    this.text = text;
  }

  /** @type {(condition: unknown, expected: string) => void} */
  require(condition, expected) {
    if (condition) return;
    const shown = JSON.stringify(this.text.slice(0, 60));
    throw new NotationError(`cannot read ${shown} at position ${this.at}: expected ${expected}`);
  }

  /**
   * Moves past the first of the words that comes next, and returns it.
   * @template {string} Word
   * @param {Word[]} words
   */
  take(...words) {
    const word = words.find((each) => this.text.startsWith(each, this.at));
    this.at += word?.length ?? 0;
    return word;
  }

  atDigit() {
    return /\d/.test(this.text.charAt(this.at));
  }

  number() {
    const start = this.at;
    while (this.atDigit()) this.at++;
    const value = Number(this.text.slice(start, this.at));
    this.require(this.at > start && value <= MAX_NUMBER, `a number up to ${MAX_NUMBER}`);
    return value;
  }

  signedNumber() {
    return this.take("-") ? 0 - this.number() : this.number();
  }

  /** @returns {Trigger | null} */
  comparison() {
    /** @type {Comparator | undefined} */
    const cmp = this.take(">=", "<=", "<>", ">", "<", "=");
    return cmp ? { cmp, value: this.signedNumber() } : null;
  }

  /** @type {(byDefault?: number) => Trigger} */
  trigger(byDefault) {
    return (
      this.comparison() ?? { cmp: "=", value: this.atDigit() ? this.number() : (byDefault ?? this.number()) }
    );
  }

  /** @returns {Expression} */
  expression() {
    const firstTerm = this.terms.length;
    const sum = this.chain(["+", "-"], () => this.chain(["*", "/"], () => this.signed()));
    const trigger = this.comparison() ?? this.takeBackCount(sum, this.terms.slice(firstTerm));
    return trigger ? { type: "test", of: sum, trigger } : sum;
  }

  /**
   * Takes the comparison off the last die where it tests the sum, as in `1d20+1d4>=15`, and returns it.
   * @param {Expression} sum
   * @param {DiceTerm[]} terms
   */
  takeBackCount(sum, terms) {
    const last = lastOperand(sum);
    if (last.type !== "dice" || !last.success || terms.some((term) => term !== last && term.success))
      return null;
    const { trigger } = last.success;
    const die = ONE_DIE.exec(last.notation)?.[0];
    const counted = `${die}${trigger.cmp}${trigger.value}`;
    // A term in parentheses has left no trace in the tree, but the text then ends in a bracket.
    if (last.notation !== counted || !this.text.endsWith(counted, this.at)) return null;
    Object.assign(last, { notation: die, success: null });
    return trigger;
  }

  /** @type {(operators: ("+" | "-" | "*" | "/")[], operand: () => Expression) => Expression} */
  chain(operators, operand) {
    let left = operand();
    for (let op = this.take(...operators); op; op = this.take(...operators)) {
      left = { type: "binary", op, left, right: operand() };
    }
    return left;
  }

  /** @returns {Expression} */
  signed() {
    if (!this.take("-")) return this.atom();
    const of = this.atom();
    return of.type === "negate" ? of.of : { type: "negate", of };
  }

  /** @returns {Expression} */
  atom() {
    if (this.take("{")) {
      const of = this.list("}");
      this.require(of.length > 1, "several expressions in the braces");
      return { type: "group", of, select: this.selection() };
    }
    const [start, earlier] = [this.at, this.terms.length];
    const node = this.bracketed() ?? { type: "number", value: this.number() };
    if (!this.take("d")) return node;
    this.require(node.type === "number" || this.terms.length > earlier, "dice in a count in brackets");
    return this.dice(node, start);
  }

  /** @returns {Expression | null} */
  bracketed() {
    const name = this.take("floor", "ceil", "round", "abs", "min", "max", "alike");
    if (!this.take("(")) {
      this.require(!name, "(");
      return null;
    }
    const of = this.list(")");
    const [first] = of;
    this.require(of.length === 1 || name === "min" || name === "max", "one expression in the brackets");
    if (!name) return first.type === "binary" ? { ...first, enclosed: true } : first;
    this.require((first.type === "binary" && first.op === "/") || !isRounding(name), `a division in ${name}`);
    this.require(name !== "alike" || canBeAlike(first), "dice with at most rerolls, min and max in alike");
    return { type: "call", name, of };
  }

  /** @param {string} closing */
  list(closing) {
    const members = [this.expression()];
    while (this.take(",")) members.push(this.expression());
    this.require(this.take(closing), closing);
    return members;
  }

  /** @returns {Die} */
  die() {
    if (this.take("F")) return { ...ORDINARY, sides: 3, fate: true, offset: -2 };
    if (!this.take("{")) return { ...ORDINARY, sides: this.number() };
    const runs = [];
    do {
      const first = this.signedNumber();
      runs.push({ first, length: (this.take("..") ? this.signedNumber() : first) - first + 1 });
    } while (this.take(","));
    this.require(this.take("}") && runs.every(({ length }) => length > 0), "values or rising runs, and }");
    const sides = runs.reduce((sum, { length }) => sum + length, 0);
    const offset = runs[0].first - 1;
    const run = { ...ORDINARY, sides, custom: offset !== 0, offset };
    if (runs.length === 1) return run;
    this.require(sides <= MAX_LISTED_VALUES, `at most ${MAX_LISTED_VALUES} values`);
    const listed = runs.flatMap(({ first, length }) => Array.from({ length }, (_, nth) => first + nth));
    const rises = listed.every((value, nth) => value === offset + nth + 1);
    return rises ? run : { ...ORDINARY, sides, custom: true, listed };
  }

  /** @type {(howMany: Expression, start: number) => DiceTerm} */
  dice(howMany, start) {
    const rolled = howMany.type === "number" ? null : howMany;
    const [fewest, count] = boundsOf(howMany);
    this.require(fewest >= 0 && count >= 1 && count <= MAX_DICE, `a count within 0 to ${MAX_DICE}`);
    const die = this.die();
    this.require(die.sides >= 2 && die.sides <= MAX_SIDES, `dice with 2 to ${MAX_SIDES} sides`);
    const unique = !(die.fate || die.custom || rolled) && Boolean(this.take("u"));
    this.require(!unique || count <= die.sides, "no more different faces than sides");
    const head = this.at;
    const modifiers = unique
      ? { rerolls: [], explode: null, min: null, max: null, select: null, success: null }
      : this.modifiers(...valueRange(die));
    this.require(die.custom || !SIGNED_TRIGGER.test(this.text.slice(head, this.at)), "triggers with no sign");
    const notation = this.text.slice(start, this.at);
    /** @type {DiceTerm} */
    const term = { type: "dice", notation, rolled, fewest, count, ...die, unique, ...modifiers };
    this.require(expectedThrows(term) <= MAX_THROWS_PER_DIE, "rerolls and explosions that come to an end");
    this.require(term.explode || fits(term.select, fewest), "no more dice kept or dropped than are thrown");
    this.terms.push(term);
    return term;
  }

  /**
   * @param {number} lowest
   * @param {number} highest
   */
  modifiers(lowest, highest) {
    const rerolls = this.rerolls(lowest);
    const mark = this.take("!!p", "!!", "!p", "!o", "!");
    const explode = mark
      ? {
          compound: mark.startsWith("!!"),
          penetrate: mark.endsWith("p"),
          once: mark === "!o",
          trigger: this.trigger(highest),
        }
      : null;
    const min = this.take("min") ? this.number() : null;
    const max = this.take("max") ? this.number() : null;
    const select = this.selection();
    const trigger = this.comparison();
    const success = trigger && {
      trigger,
      double: this.take("ds") ? this.trigger() : null,
      failure: this.take("f") ? this.trigger() : null,
    };
    rerolls.push(...this.rerolls(lowest));
    this.require(new Set(rerolls.map(({ once }) => once)).size <= 1, "either rr or ro");
    return { rerolls, explode, min, max, select, success };
  }

  /** @param {number} lowest */
  rerolls(lowest) {
    const rerolls = [];
    for (let word = this.take("rr", "ro"); word; word = this.take("rr", "ro")) {
      rerolls.push({ once: word === "ro", trigger: this.trigger(lowest) });
    }
    return rerolls;
  }

  /** @returns {Selection | null} */
  selection() {
    const keep = this.take("kh", "kl");
    if (keep) return { keep: keep === "kh" ? "high" : "low", n: this.number(), dropHigh: 0, dropLow: 0 };
    const start = this.at;
    const dropHigh = this.take("dh") ? this.number() : 0;
    const dropLow = this.take("dl") ? this.number() : 0;
    return this.at > start ? { keep: null, n: 0, dropHigh, dropLow } : null;
  }
}
