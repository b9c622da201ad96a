/** Reads canonical notation, the form that is signed, into a frozen tree. */

/** @import { Comparator, DiceTerm, Expression, Notation, Selection, Trigger } from "./syntax.js" */

import { NotationError } from "../errors.js";
import { lastOperand, spell } from "./spelling.js";
import { expectedThrows, MAX_THROWS_PER_DIE, valueRange } from "./triggers.js";

const MAX_LENGTH = 500;
const MAX_NUMBER = 1_000_000;
const MAX_SIDES = 10_000;
const MAX_DICE = 1_000;

/** @param {string} name */
export const isRounding = (name) => name === "floor" || name === "ceil" || name === "round";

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
  const holdable = terms.every(({ rerolls, explode, unique }) => !(rerolls.length || explode || unique));
  return frozen({ canonical: spell(tree), tree, terms, dice, holdable });
}

/**
 * Named faces take plain dice with one side for each name.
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

  /** @returns {Trigger | null} */
  comparison() {
    /** @type {Comparator | undefined} */
    const cmp = this.take(">=", "<=", "<>", ">", "<", "=");
    return cmp ? { cmp, value: this.take("-") ? 0 - this.number() : this.number() } : null;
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
   * In `1d20+1d4>=15` the comparison was read as the last die's count, but it tests the sum.
   * @param {Expression} sum
   * @param {DiceTerm[]} terms
   */
  takeBackCount(sum, terms) {
    const last = lastOperand(sum);
    if (last.type !== "dice" || !last.success || terms.some((term) => term !== last && term.success))
      return null;
    const { trigger } = last.success;
    const die = last.fate ? "1dF" : `1d${last.sides}`;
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
    const name = this.take("floor", "ceil", "round", "abs", "min", "max");
    if (this.take("(")) {
      const of = this.list(")");
      this.require(of.length === 1 || name === "min" || name === "max", "one expression in the brackets");
      if (!name) return of[0].type === "binary" ? { ...of[0], enclosed: true } : of[0];
      const divides = of[0].type === "binary" && of[0].op === "/";
      this.require(divides || !isRounding(name), `a division in ${name}`);
      return { type: "call", name, of };
    }
    this.require(!name, "(");
    const start = this.at;
    const value = this.number();
    return this.take("d") ? this.dice(value, start) : { type: "number", value };
  }

  /** @param {string} closing */
  list(closing) {
    const members = [this.expression()];
    while (this.take(",")) members.push(this.expression());
    this.require(this.take(closing), closing);
    return members;
  }

  /** @type {(count: number, start: number) => DiceTerm} */
  dice(count, start) {
    const fate = Boolean(this.take("F"));
    const sides = fate ? 3 : this.number();
    this.require(count >= 1 && sides >= 2 && sides <= MAX_SIDES, `dice with 2 to ${MAX_SIDES} sides`);
    const unique = !fate && Boolean(this.take("u"));
    this.require(!unique || count <= sides, "no more different faces than sides");
    const modifiers = unique
      ? { rerolls: [], explode: null, min: null, max: null, select: null, success: null }
      : this.modifiers(...valueRange({ fate, sides }));
    const notation = this.text.slice(start, this.at);
    /** @type {DiceTerm} */
    const term = { type: "dice", notation, count, sides, fate, unique, ...modifiers };
    this.require(expectedThrows(term) <= MAX_THROWS_PER_DIE, "rerolls and explosions that come to an end");
    this.require(term.explode || fits(term.select, count), "no more dice kept or dropped than are thrown");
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
