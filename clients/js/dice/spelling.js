/** From a tree to its canonical form, with just the parentheses that keep its meaning plain. */

/** @import { DiceTerm, Die, Expression, Selection, Trigger } from "./syntax.js" */

import { valueRange, valuesOf } from "./triggers.js";

// How tightly a node holds together. It takes parentheses where something tighter is needed.
const [COMPARISON, SUM, PRODUCT, SIGNED, ATOM] = [0, 1, 2, 3, 4];

/** @type {(tree: Expression, options?: {letter?: string}) => string} */
export function spell(tree, { letter = "d" } = {}) {
  /** @type {(node: Expression, needed: number) => string} */
  const operand = (node, needed) => (bindingOf(node) >= needed ? write(node) : `(${write(node)})`);

  /**
   * Writes a sum or a product. Counts need no parentheses where they are only added to other counts.
   * @type {(node: Expression & {type: "binary"}, onlyCounts: boolean) => string}
   */
  function chain(node, onlyCounts) {
    const { op, left, right } = node;
    /** @param {Expression} each */
    const member = (each) =>
      onlyCounts && each.type === "dice" ? write(each) : operand(each, isSum(node) ? PRODUCT : SIGNED);
    const goesOn = left.type === "binary" && !left.enclosed && isSum(left) === isSum(node);
    const start = goesOn ? chain(left, onlyCounts) : member(left);
    if (isSum(node) && right.type === "negate") return start + (op === "+" ? "-" : "+") + member(right.of);
    return start + op + member(right);
  }

  /** @type {(node: Expression) => string} */
  function write(node) {
    switch (node.type) {
      case "number":
        return String(node.value);
      case "dice":
        return `${node.rolled ? `(${write(node.rolled)})` : node.count}${letter}${sidesOf(node)}${modifiersOf(node)}`;
      case "negate":
        return `-${operand(node.of, ATOM)}`;
      case "binary":
        return chain(node, isCount(node));
      case "call":
        return `${node.name}(${node.of.map(write).join(",")})`;
      case "group":
        return `{${node.of.map(write).join(",")}}${selectionOf(node.select)}`;
      case "test":
        return operand(node.of, wouldCount(node.of) ? Infinity : SUM) + comparisonOf(node.trigger);
    }
  }
  return write(tree);
}

/** What follows the letter of a die. @param {Die} die */
export function sidesOf(die) {
  if (!die.custom) return die.fate ? "F" : String(die.sides);
  return `{${die.listed || die.sides === 2 ? valuesOf(die).join(",") : valueRange(die).join("..")}}`;
}

/** @param {Expression} node */
const isSum = (node) => node.type === "binary" && (node.op === "+" || node.op === "-");

/**
 * Whether the node counts successes, or only adds and subtracts such counts.
 * @type {(node: Expression) => boolean}
 */
function isCount(node) {
  if (node.type === "binary") return isSum(node) && isCount(node.left) && isCount(node.right);
  return node.type === "dice" && node.success !== null;
}

/** @type {(node: Expression) => boolean} */
function holdsCount(node) {
  if (node.type === "binary") return holdsCount(node.left) || holdsCount(node.right);
  if (node.type === "dice") return isCount(node) || (node.rolled !== null && holdsCount(node.rolled));
  return "of" in node && [node.of].flat().some(holdsCount);
}

/** @param {Expression} node */
function bindingOf(node) {
  if (node.type === "test" || isCount(node)) return COMPARISON;
  if (node.type === "binary") return isSum(node) ? SUM : PRODUCT;
  return node.type === "negate" ? SIGNED : ATOM;
}

/**
 * The operand that is written last.
 * @type {(node: Expression) => Expression}
 */
export function lastOperand(node) {
  if (node.type === "binary") return lastOperand(node.right);
  return node.type === "negate" ? lastOperand(node.of) : node;
}

/**
 * Whether a comparison written straight after the sum could be taken to count dice.
 * @param {Expression} sum
 */
function wouldCount(sum) {
  const last = lastOperand(sum);
  if (last.type === "dice")
    return !last.unique && (last.count > 1 || last.rolled || modifiersOf(last) || holdsCount(sum));
  if (last.type !== "group") return false;
  const { keep, n, dropHigh, dropLow } = last.select ?? { keep: null, n: 0, dropHigh: 0, dropLow: 0 };
  return (keep ? n : last.of.length - dropHigh - dropLow) > 1;
}

/** @param {DiceTerm} term */
function modifiersOf(term) {
  const { unique, explode, min, max, select, success } = term;
  if (unique) return "u";
  // A Fate die's trigger has no sign. Its -1 is what a reroll means by default.
  const named = term.rerolls.map(
    ({ once, trigger }) => (once ? "ro" : "rr") + (term.fate && trigger.value < 0 ? "" : marked("", trigger)),
  );
  const rerolls = [...new Set(named)].join("");
  const shaping = (min === null ? "" : `min${min}`) + (max === null ? "" : `max${max}`) + selectionOf(select);
  const count = success
    ? comparisonOf(success.trigger) + marked("ds", success.double) + marked("f", success.failure)
    : "";
  // A count straight after a reroll or an explosion that names no value would be read as its trigger.
  const adjacent = count && !shaping;
  if (!explode) return adjacent && /[ro]$/.test(rerolls) ? count + rerolls : rerolls + shaping + count;
  const { compound, penetrate, once, trigger } = explode;
  const mark = `${compound ? "!!" : "!"}${penetrate ? "p" : ""}${once ? "o" : ""}`;
  const byDefault = trigger.cmp === "=" && trigger.value === valueRange(term)[1];
  return rerolls + (byDefault && !adjacent ? mark : marked(mark, trigger)) + shaping + count;
}

/** @param {Trigger} trigger */
const comparisonOf = ({ cmp, value }) => `${cmp}${value}`;

/** @type {(mark: string, trigger: Trigger | null) => string} */
const marked = (mark, trigger) => (trigger ? mark + comparisonOf(trigger).replace(/^=(?!-)/, "") : "");

/** @param {Selection | null} select */
function selectionOf(select) {
  if (!select) return "";
  const { keep, n, dropHigh, dropLow } = select;
  if (keep) return `${keep === "high" ? "kh" : "kl"}${n}`;
  return (dropHigh ? `dh${dropHigh}` : "") + (dropLow ? `dl${dropLow}` : "");
}

/** @param {{count: number, sides?: number, modifier: number}} plain Equal dice and a constant, as in 2d6+3. */
export const plainText = ({ count, sides, modifier }) =>
  `${count}d${sides}${modifier > 0 ? "+" : ""}${modifier || ""}`;
