import type { Result, Roll, Summary, Term } from "./api.js";

/** In ascending order. A face counts from 1, whatever it shows. It is the first with the die's value before any clamp. */
export type Held = readonly (readonly [position: number, face: number])[];

/**
 * Throws dice here, and records nothing. With no `serverSeed` they come from the device's own randomness.
 * It refuses all that a server would. A roll's own `notation` needs `strict: false`, as it does there.
 */
export function rollDice(
  notation: string,
  options?: {
    strict?: boolean;
    rounds?: number;
    held?: Held;
    serverSeed?: string;
    clientSeeds?: readonly string[];
  },
): Promise<{ terms: Term[]; results: Result[]; summary: Summary }>;

/** `exploded` earned a die, and `added` is one that was earned. */
export type Mark =
  "dropped" | "held" | "rerolled" | "exploded" | "added" | "success" | "failure" | "subtracted";

export interface MarkedDie {
  value: number;
  sides: number;
  marks: Mark[];
  /** Of the face that it shows, where faces have names. */
  name: string | null;
  /** True for a die of a rolled count, which is not added. */
  counting?: boolean;
}

/**
 * Each round's dice with their marks, as `GET /v1/rolls/{id}/marks` gives them. `tested` is what a test held
 * against its target. It throws a `TypeError` for a roll with no `results`.
 */
export function marks(
  roll: Pick<Roll, "notation" | "results"> & Partial<Pick<Roll, "faces" | "held" | "omitted">>,
): { rounds: { dice: MarkedDie[]; total: number; tested?: number }[] };

export type Style = "text" | "markdown" | "bbcode";

/** The text on one line that formats nothing in this style, links to nothing and mentions nobody. */
export function escapeText(text: string, style?: Style): string;

/**
 * The roll as one line, with a link to its page. `language` is `en`, `da` or `nb`. Give its room's
 * `has_players`, so that a name that the owner typed cannot pass for a player's own roll.
 */
export function line(
  roll: Roll,
  style?: Style,
  options?: { language?: string; hasPlayers?: boolean },
): string;

/** What the next throw of a turn holds, when it keeps the dice at these positions. */
export function heldFaces(
  roll: { notation: string | null; results: readonly Result[] | null },
  positions: readonly number[],
): Held;
