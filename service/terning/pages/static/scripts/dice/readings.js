/** What ambiguous text or a dialect's may mean, for a device that cannot ask the server. It knows the everyday cases. */

/** @import { Choice, Remark } from "../types.js" */

import { tryParse } from "./shape.js";

// Each doubt in a text multiplies its readings.
const LONGEST = 40;

/**
 * Each kind of doubt with the server's code, and from its pattern's groups the texts that it may mean.
 * @type {[string, RegExp, (groups: Record<string, string>) => (string | Choice)[]][]}
 */
const DOUBTS = [
  [
    "strict_comparison",
    /(?<![<>])(?<symbol>[<>])(?<target>\d+)/,
    ({ symbol, target }) => [
      `${symbol}=${target}`,
      `${symbol}=${Number(target) + (symbol === ">" ? 1 : -1)}`,
    ],
  ],
  [
    "bare_reroll",
    /(?<=\d)r(?<face>\d+)/,
    ({ face }) => (face === "1" ? ["ro1", "rr1"] : [`ro${face}`, `ro<=${face}`, `rr${face}`]),
  ],
  [
    "count_or_total",
    /^(?<dice>\d+[dtw]\d+) *(?<comparison>[<>]?= *\d+)$/i,
    ({ dice, comparison }) => [`(${dice})${comparison}`, `count(${dice}${comparison})`],
  ],
  ["flat_die", /^1?[dtw](?<sides>66)$/i, () => ["10*1d6+1d6", "1d{1..66}"]],
  [
    "rounds_or_multiply",
    /^(?<dice>.*\d) *x *(?<times>[1-9]\d{0,3})$/i,
    ({ dice, times }) => [{ notation: dice, rounds: Number(times) }, `(${dice})*${times}`],
  ],
  ["words_as_label", / +(?<words>\p{L}{2}[\p{L} ']*)$/u, ({ words }) => [` # ${words}`]],
];

const { raw } = String;

/** @param {string} explosion */
function simpleDice(explosion) {
  const term = raw`(?:\d*[dt](?:\d+${explosion}|f|%)(?:[kd][hl]\d*)?|\d+)(?:\[[^[\]]*\])?`;
  return new RegExp(raw`^(?:/r(?:oll)? +)?${term}(?: *[-+*] *${term})* *(?:#.*)?$`, "i");
}

/** @type {Record<string, {roller: string, shared: RegExp}>} `shared` is text that means the same in Terning. */
export const DIALECTS = {
  roll20: { roller: "Roll20", shared: simpleDice("!?") },
  foundry: { roller: "Foundry", shared: simpleDice("") },
};

/**
 * Why the text may mean several rolls, with those of its readings that are clear.
 * @param {string} text
 * @returns {Remark | undefined}
 */
export function doubtAbout(text) {
  const [, typed, comment] = /** @type {string[]} */ (/^([^#]*)(.*)/s.exec(text.trim()));
  for (const [code, pattern, meanings] of typed.length > LONGEST ? [] : DOUBTS) {
    const params = pattern.exec(typed.trim())?.groups;
    const readings = (params ? meanings(params) : []).flatMap((meaning) => {
      const choice = typeof meaning === "string" ? { notation: meaning } : meaning;
      const notation = `${typed.trim().replace(pattern, () => choice.notation)} ${comment}`.trim();
      const clear = tryParse(notation, true) ? [{ notation }] : (doubtAbout(notation)?.readings ?? []);
      return clear.map((reading) => ({ ...choice, ...reading }));
    });
    if (readings.length > 0) return { code, params, readings };
  }
}
