/**
 * The shapes that the scripts share. Fields in snake_case are the API's own.
 *
 * @import { DieStats, Pledge, Result, Roll } from "./lib/client.js"
 *
 * @typedef {NonNullable<Roll["bands"]>[number]} Band
 *
 * @typedef {Record<string, unknown>} Params
 *
 * @typedef {object} Remark An error or a notice about a notation.
 * @property {string} code
 * @property {string} [detail]
 * @property {number | null} [position]
 * @property {Params} [params]
 * @property {Choice[]} [readings]
 *
 * @typedef {{notation: string, rounds?: number, explanation?: string}} Choice One thing that a notation may mean.
 *
 * @typedef {"" | "hidden" | "private"} Secrecy
 *
 * @typedef {Pick<Draft, "notation" | "strict" | "dialect">} Wording
 *
 * @typedef {object} Draft What the roller's controls hold, as it was typed.
 * @property {string} notation
 * @property {boolean} strict False for a canonical form that the page wrote, whose meaning is settled.
 * @property {string} dialect What typed text is read in. A form that the page wrote is always Terning's.
 * @property {string} rounds
 * @property {string} max_throws
 * @property {string} faces One name on each line.
 * @property {string} [formerFaces] The visitor's own names, after a tap on a type of die has taken them away.
 * @property {boolean} [ownCount] Whether the visitor or their link chose the number of dice.
 * @property {string} bands A table, as it was pasted.
 * @property {Wording | null} chosen The dice that the visitor typed or picked, which a table keeps if they fit it.
 * @property {string} player
 * @property {string} label
 * @property {Secrecy} secrecy
 * @property {boolean} device
 * @property {{field: string, text: string} | null} pick The count, sides or modifier that last set the notation.
 * @property {("rounds" | "max_throws" | "faces" | "bands")[]} fromExample The fields that an example filled in.
 * @property {string} [roundedFrom] The fraction that was typed for `rounds`.
 *
 * @typedef {object} Setup A draft that has been read.
 * @property {string} notation Canonical.
 * @property {number} rounds
 * @property {number | null} max_throws
 * @property {string[]} [faces]
 * @property {Band[]} [bands]
 *
 * @typedef {object} Meaning What the server says of a notation.
 * @property {number | null} min
 * @property {number | null} max
 * @property {string} [explanation]
 *
 * @typedef {object} Start What the server read in a link.
 * @property {Setup} setup
 * @property {Meaning} [meaning]
 * @property {string} [roundedFrom]
 * @property {Partial<Omit<Draft, "bands">> & {bands?: string[]}} [typed] The link's own text, where the visitor must first say what it means.
 *
 * @typedef {Pick<Roll, "results" | "summary" | "landed"> & {held: number[], throw: number}} Landed
 * @typedef {Setup & Landed & Partial<Recorded>} Thrown A throw by the server or by this device.
 *
 * @typedef {Omit<Roll, keyof Setup | keyof Landed>} Recorded What only a server's roll has.
 *
 * @typedef {Thrown & Recorded} RecordedRoll
 *
 * @typedef {object} Order What the visitor asked for: a new turn, or with `parent` the next throw of one.
 * @property {Setup} setup
 * @property {{notation: string, strict: boolean, dialect?: string}} typed The notation as it was written, which may hold a label.
 * @property {string} player
 * @property {string} label
 * @property {Secrecy} secrecy
 * @property {Thrown | null} parent
 * @property {number[]} hold
 * @property {boolean} [ticket] Someone else is to throw the dice.
 *
 * @typedef {object} Attempt An order on its way. Sent again, it goes on from where it stopped.
 * @property {Order} order
 * @property {string} key
 * @property {string} seed
 * @property {Pledge} [pledge]
 * @property {boolean} [cancel] The visitor wants its roll voided, if that is still waiting.
 *
 * @typedef {{roll: Thrown, results: Result[] | null}} Voided A void roll, and the dice that it would have had.
 *
 * @typedef {"checked" | "unchecked" | "failed" | "device" | "hidden"} Mark
 * How much this browser knows about a throw. Each has a `mark.*` text that claims that much and no more.
 *
 * @typedef {{order: Order, roll: Thrown, mark: Mark}} Outcome
 *
 * @typedef {{total: number, probability: number, at_least: number}} Chance
 * @typedef {{mean: number, distribution: Chance[], min?: number | null, max?: number | null, truncated?: boolean}} Odds
 * @typedef {NonNullable<DieStats["verdict"]>} Verdict
 */

export {};
