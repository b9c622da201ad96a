/**
 * The common ways to type a notation. A client must know for itself what it asked for, since a server
 * that was left to say what `d20` means could say `1d20+5`.
 */

/** @import { Notation } from "./syntax.js" */

import { NotationError } from "../errors.js";
import { parseCanonical } from "./notation.js";

const MAX_TYPED = 2_000;
const FULL_WIDTH = /[\uff01-\uff5e]/g;

/** @type {[RegExp, string][]} Applied in order, to text in lower case. */
const SPELLINGS = [
  [/^\s*([/!]r(oll)?|roll)\s+/, ""],
  [/#.*/s, ""],
  [/^\s*\[\[(.*)\]\]/s, "$1"],
  [/\[[^\]]*\]/g, ""],
  [/[−–]/g, "-"],
  [/×/g, "*"],
  [/÷|\/\//g, "/"],
  [/≥/g, ">="],
  [/≤/g, "<="],
  [/\s*([-+*/(){},])\s*/g, "$1"],
  [/([\d%f])\s+(?=[<>=])/g, "$1"],
  [/([<>=])\s+/g, "$1"],
  [/([\d)])\s*x\s*(\d+)$/, "$1*$2"],
  [/(^|[-+*/({,])(\d*)(?:\s*d|[twдк]|k(?=(?:[468]|1[02]|20|100)\b))(?=[\d%f])/g, "$1$2D"],
  [/(^|\D)D/g, "$11D"],
  [/D%/g, "D100"],
  [/Df/g, "DF"],
  [/\s+(?=!|(?:[kd][hl]|r[ro]?)(?![a-z])|(?:k|min|max)\d)/g, ""],
  [/([\dF}!p])k(?=\d)/g, "$1kh"],
  [/([\dF}!p])d(?=\d)/g, "$1dl"],
  [/([\dF])r(?![ro])/g, "$1rr"],
  [/([\dF])-([lh])\b/g, "$1d$2"],
  [/([kd][hl])(?![\d\s])/g, "$11"],
  [/D/g, "d"],
];

/** @type {(text: string) => Notation} */
export function parse(text) {
  if (text.length > MAX_TYPED) throw new NotationError(`a notation of ${text.length} characters is too long`);
  const narrow = text.replace(FULL_WIDTH, (form) => form.normalize("NFKC"));
  const plain = narrow.toLowerCase().trim();
  const respelled = SPELLINGS.reduce((sofar, [typed, meant]) => sofar.replace(typed, meant), plain).trim();
  const notation = parseCanonical(respelled);
  return notation.canonical === respelled ? notation : parseCanonical(notation.canonical);
}
