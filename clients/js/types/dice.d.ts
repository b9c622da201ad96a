import type { Result, Summary, Term } from "./api.js";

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

/** What the next throw of a turn holds, when it keeps the dice at these positions. */
export function heldFaces(
  roll: { notation: string | null; results: readonly Result[] | null },
  positions: readonly number[],
): Held;
