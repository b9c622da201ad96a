/** The words of a line, as `terning/words` has them. The Danish and Norwegian are model-translated. */

/** @typedef {ReturnType<typeof translator>} Translate */

/** @type {Record<string, Record<string, string>>} */
const TEXTS = {
  en: {
    "die.letter": "d",
    "turn.throw": "Throw {count}",
    "turn.held": "{count} held",
    "who.erased": "Name erased",
    "who.by_owner": "name typed by the room's owner",
    "roll.number": "Roll {seq}",
    "roll.omitted.hidden": "Only the game master sees this roll until it is revealed.",
    "roll.omitted.open": "The dice are waiting to be thrown.",
    "roll.omitted.void": "This roll was cancelled, and can never be thrown.",
    "line.count": "for the count",
    "line.no_dice": "no dice",
    "line.success": "success",
    "line.failure": "failure",
    "line.successes": "{count} successes",
    "line.successes.one": "1 success",
    "line.mean": "{mean} on average",
    "line.too_many": "too many to list",
  },
  da: {
    "die.letter": "d",
    "turn.throw": "Slag {count}",
    "turn.held": "{count} holdt",
    "who.erased": "Navn slettet",
    "who.by_owner": "navn skrevet af rummets ejer",
    "roll.number": "Kast nr. {seq}",
    "roll.omitted.hidden": "Kun spillederen ser dette kast, indtil det bliver afsløret.",
    "roll.omitted.open": "Terningerne venter på at blive kastet.",
    "roll.omitted.void": "Dette kast blev annulleret og kan aldrig udføres.",
    "line.count": "til antallet",
    "line.no_dice": "ingen terninger",
    "line.success": "succes",
    "line.failure": "fiasko",
    "line.successes": "{count} succeser",
    "line.successes.one": "1 succes",
    "line.mean": "{mean} i gennemsnit",
    "line.too_many": "for mange til at vise",
  },
  nb: {
    "die.letter": "T",
    "turn.throw": "Kast {count}",
    "turn.held": "{count} holdt",
    "who.erased": "Navn slettet",
    "who.by_owner": "navn skrevet av rommets eier",
    "roll.number": "Kast nr. {seq}",
    "roll.omitted.hidden": "Bare spillederen ser dette kastet inntil det blir avslørt.",
    "roll.omitted.open": "Terningene venter på å bli kastet.",
    "roll.omitted.void": "Dette kastet ble annullert og kan aldri utføres.",
    "line.count": "til antallet",
    "line.no_dice": "ingen terninger",
    "line.success": "suksess",
    "line.failure": "mislykket",
    "line.successes": "{count} suksesser",
    "line.successes.one": "1 suksess",
    "line.mean": "{mean} i gjennomsnitt",
    "line.too_many": "for mange til å vise",
  },
};

/**
 * Gives the text for a key, or for `key.one` where there is one and `count` is 1. Its `number` writes a number.
 * @param {string} tag Such as `da-DK` or `no`. An unknown language is English.
 */
export function translator(tag) {
  const [asked] = tag.trim().toLowerCase().split(/[-_]/);
  const code = asked === "da" ? asked : ["nb", "no", "nn"].includes(asked) ? "nb" : "en";
  const format = new Intl.NumberFormat(code, { maximumFractionDigits: 2 });
  /** @param {number} value */
  const number = (value) => format.format(value).replace("−", "-").replace(/^-0$/, "0");
  /** @type {(key: string, params?: Record<string, number>) => string} */
  const text = (key, params = {}) => {
    const template = (params.count === 1 && TEXTS[code][`${key}.one`]) || TEXTS[code][key];
    return template.replace(/\{(\w+)\}/g, (_, name) => number(params[name]));
  };
  return Object.assign(text, { number });
}
