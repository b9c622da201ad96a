/**
 * The everyday ways to type a notation. A client must know for itself what it asked for, since a server
 * that was left to say what `d20` means could say `1d20+5`.
 *
 * What is read here must be read as a server reads it. So this lists the spellings that it knows, and
 * refuses the rest, which a server may yet accept.
 */

/** @import { Notation } from "./syntax.js" */

import { NotationError } from "../errors.js";
import { parseCanonical } from "./notation.js";
import { doubtOf, faultOf } from "./rules.js";

/** @typedef {Record<string, string | undefined> & {spelled: string}} Token The groups of `TOKEN`, and its usual spelling. */

const MAX_LENGTH = 500;
const MAX_DEPTH = 20;
const UNKNOWN = "this client does not know the spelling";

/** @type {[RegExp, string][]} */
const PLAIN_FORMS = [
  [/[\t-\r\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]/g, " "],
  [/^[ \ufeff\u200b]+|[ \ufeff\u200b]+$/g, ""],
  [/[\u2212\u2013\u2011]/g, "-"],
  [/×/g, "*"],
  [/÷/g, "/"],
  [/≥/g, ">="],
  [/≤/g, "<="],
];

const COMMAND = /^(?:[/!]?roll|[/!]r|(?<secret>\/(?:gm?|b(?:lind)?|s(?:elf)?)r(?:oll)?)) +/;

/** @type {[RegExp, string][]} An inline roll, and an x that can only multiply. */
const WHOLE_FORMS = [
  [/^\[\[ *([^[\]#]*?) *\]\](?= *(?:#|$))/, "$1"],
  [/(?<=^\d*[dtw]\d+|^[^[]*\))(?:x| x )(?=\d+ *(?:#|$))/, "*"],
];

const { raw } = String;
const CMP = "(?:[<>]=|<>|[<>=])";
const TRIGGER = raw`(?:(?:${CMP}-?)?\d+)`;
// After a letter, dropping a space could join two modifiers into a third.
const GAP = raw`(?:(?<=[\d%f!}]) +(?=(?:r[ro]?|min|max|[kd][hl]|k)(?![a-z])))?`;
const REROLL = `(?:(?:rr|ro|r(?![ro]))${TRIGGER}?)`;
// `!=` may mean "not equal".
const EXPLODE = `(?:(?!!=)(?:!!?p?|!o)${TRIGGER}?)`;
const SELECT = raw`(?:${GAP}(?:[kd][hl]\d*|k\d+)|d\d+|dh\d*dl\d*|dl\d*dh\d*|-[lh])`;
const COUNT = raw`(?:${CMP} *-?\d+(?:ds${TRIGGER})?(?:f${TRIGGER})?)`;
const MODIFIERS = [
  // Only in the order in which they apply. A comparison that touches a reroll or an explosion is its trigger.
  raw`(?:${GAP}${REROLL})*${EXPLODE}?(?:${GAP}min\d+)?(?:${GAP}max\d+)?${SELECT}?(?:(?<![ro!p]) *${COUNT})?`,
  `(?<=f)${COUNT}${REROLL}+`, // The canonical form of a Fate die's count with a bare reroll.
  "u",
].join("|");
const RUN = raw` *[-+]?\d+ *(?:\.\. *[-+]?\d+ *)?`;
// In {1,000} the comma may be a thousands mark.
const VALUES = raw`\{(?![^}]*\d,0\d\d)${RUN}(?:,${RUN})*\}`;
const LABELS = raw`(?: *\[[^[\]]*\])*`;
const GOES_ON = "[-+*/,)}#]|$";

/** Each kind says what may come after it, so that no two can join into something else. */
const TOKEN = new RegExp(
  [
    // A rolled count's closing bracket is read with its dice.
    raw` *(?<count>\)|\d*)(?:(?<=\d) +(?=d))?(?<letter>[dtwkдк])(?<sides>\d+|%|f|${VALUES})(?<modifiers>${MODIFIERS})` +
      `(?:${LABELS}(?= *(?:${GOES_ON}))|(?<=u)(?= *${CMP}))`,
    raw` *(?<operand>\d+|\)|\}${SELECT}?)${LABELS}(?= *(?:${CMP}|${GOES_ON}))`,
    raw` *(?<test>${CMP} *-?\d+)(?= *(?:[,)}#]|$))`,
    raw` *(?<opening>(?:count|floor|ceil|round|abs|min|max|alike)?\(|[-+*/{,])`,
    " *#.*",
  ].join("|"),
  "gy",
);

const LEADING_ZEROS = /(?<!\d)0+(?=\d)/g;
const BARE_REROLL = /(?<!r)r(?![ro])/g;

/** @type {[RegExp, string][]} Applied in order, to the modifiers of dice or of a group. */
const SHORT_FORMS = [
  [/ /g, ""],
  [/-([lh])/, "d$1"],
  [/k(?=\d)/, "kh"],
  [/d(?=\d)/, "dl"],
  [/(dl\d*)(dh\d*)/, "$2$1"],
  [/([kd][hl])(?!\d)/g, "$11"],
  [BARE_REROLL, "rr"],
];

/** @type {[RegExp, string][]} */
const DOUBTFUL_MODIFIERS = [
  [BARE_REROLL, "r may reroll once, as ro does, or again and again, as rr does"],
  [/(?<!<)[<>](?![=>])/, "< and > take in their number in some rollers; write <= or >="],
];

/**
 * Reads typed notation, or throws a `NotationError`.
 * @param {string} text
 * @param {object} [options]
 * @param {boolean} [options.strict] False takes the documented reading where people differ. A signed notation needs that.
 * @param {boolean} [options.hidden] Whether the roll is hidden, as a command such as `/gmroll` asks.
 * @returns {Notation}
 */
export function parse(text, { strict, hidden } = {}) {
  /** @param {string | false | undefined} reason */
  function refuse(reason) {
    if (reason) throw new NotationError(`cannot read ${JSON.stringify(text.slice(0, 60))}: ${reason}`);
  }
  refuse(text.length > MAX_LENGTH && `it has more than ${MAX_LENGTH} characters`);
  const plain = plainForm(text);
  const command = COMMAND.exec(plain);
  refuse(command?.groups?.secret && !hidden && "its command asks for a hidden roll");
  const tokens = tokensOf(replaceEach(plain.slice(command?.[0].length), WHOLE_FORMS));
  refuse(!tokens.length && UNKNOWN);

  const spelled = spellingOf(tokens);
  const written = parseCanonical(spelled);
  const notation = written.canonical === spelled ? written : parseCanonical(written.canonical);
  const terms = writtenTerms(tokens, written);
  refuse(!isPlainlyWritten(tokens, terms, notation) && UNKNOWN);
  refuse(faultOf(written) ?? faultOf(notation));
  if (strict === false) return notation;

  for (const { term, token, inCount } of terms) {
    refuse(DOUBTFUL_MODIFIERS.find(([written]) => token.modifiers?.match(written))?.[1]);
    refuse(
      doubtOf(term, { inCount, afterDice: term !== written.terms[0], inBraces: token.sides?.[0] === "{" }),
    );
  }
  return notation;
}

/**
 * Lower case, with one form for each character that has several.
 * @param {string} text
 */
function plainForm(text) {
  const narrow = text.replace(/[\uff01-\uff5e]/g, (form) => form.normalize("NFKC"));
  const lower = narrow.replace(/[A-ZДК]/g, (capital) => capital.toLowerCase());
  return replaceEach(lower, PLAIN_FORMS);
}

/** @type {(text: string, forms: [RegExp, string][]) => string} */
const replaceEach = (text, forms) => forms.reduce((sofar, form) => sofar.replace(...form), text);

/**
 * The text's tokens, or none unless they make up the whole of it.
 * @type {(text: string) => Token[]}
 */
function tokensOf(text) {
  const found = [...text.matchAll(TOKEN)];
  if (found.map(([whole]) => whole).join("") !== text || /[\p{Cc}\p{Cs}]/u.test(text)) return [];
  return found.map(({ groups = {} }) => {
    const { count, letter, sides, modifiers, operand, test, opening } = groups;
    const dice = letter
      ? `${count || 1}d${sides.replace("%", "100").replace(/[ +]/g, "").toUpperCase()}`
      : "";
    const rest =
      opening?.replace("count", "") ?? replaceEach(modifiers ?? operand ?? test ?? "", SHORT_FORMS);
    return { ...groups, spelled: (dice + rest).replace(LEADING_ZEROS, "") };
  });
}

/** @param {Token[]} tokens */
const spellingOf = (tokens) => tokens.map(({ spelled }) => spelled).join("");

/**
 * Each dice term with its token, and whether it is `alone` in its parentheses or in the notation.
 * @param {Token[]} tokens
 * @param {Notation} written
 */
function writtenTerms(tokens, { terms }) {
  const whole = spellingOf(tokens);
  const places = [...tokens.keys()].filter((at) => tokens[at].letter);
  return places.map((at, nth) => {
    let first = at;
    while (nestingOf(spellingOf(tokens.slice(first, at + 1))).at(-1)) first--;
    const [before, token, after] = [tokens[first - 1], tokens[at], tokens[at + 1]];
    const enclosed = before?.spelled === "(" && after?.spelled[0] === ")";
    const alone = enclosed || spellingOf(tokens.slice(first, at + 1)) === whole;
    return { term: terms[nth], token, alone, inCount: alone && before?.opening === "count(" };
  });
}

/**
 * Whether nothing is lost by going from the tokens to their usual spelling.
 * @type {(tokens: Token[], terms: ReturnType<typeof writtenTerms>, notation: Notation) => boolean}
 */
function isPlainlyWritten(tokens, terms, { canonical }) {
  const spelled = spellingOf(tokens);
  const counts = terms.filter(({ term }) => term.success);
  // Outside parentheses, only the canonical form is sure to say how far a comparison reaches.
  const enclosed = counts.every(({ alone }) => alone) && !/\}[a-z\d]*[<>=]/.test(withoutValues(spelled));
  return (
    (enclosed || spelled === canonical) &&
    tokens.filter(({ opening }) => opening === "count(").length ===
      counts.filter(({ inCount }) => inCount).length &&
    terms.every(({ token }) => token.letter === terms[0].token.letter) &&
    // Some games write "roll six, keep three" as 6k3.
    terms.every(({ token, term }) => token.letter !== "k" || term.sides > term.count) &&
    Math.max(...nestingOf(spelled), ...nestingOf(canonical)) <= MAX_DEPTH
  );
}

/** The text without its dice's lists of values, whose braces are no group. @param {string} spelled */
const withoutValues = (spelled) => spelled.replace(/d\{[^}]*\}/g, "d");

/** How deep the brackets are after each mark. @param {string} spelled */
function nestingOf(spelled) {
  let depth = 0;
  return [...withoutValues(spelled)].map((mark) => {
    depth += Number("({".includes(mark)) - Number(")}".includes(mark));
    return depth;
  });
}
