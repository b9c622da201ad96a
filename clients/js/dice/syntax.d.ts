/** A notation that has been read. It is for this package and the pages, and is no public type. */

export type Comparator = ">=" | "<=" | "<>" | ">" | "<" | "=";

export interface Trigger {
  readonly cmp: Comparator;
  readonly value: number;
}

/** Either keeps the `n` highest or lowest, or drops some at each end. */
export interface Selection {
  readonly keep: "high" | "low" | null;
  readonly n: number;
  readonly dropHigh: number;
  readonly dropLow: number;
}

export interface Die {
  /** One for each value, so a Fate die has 3. */
  readonly sides: number;
  readonly fate: boolean;
  /** Whether its values are written in braces. */
  readonly custom: boolean;
  /** Its values from face 1, unless they are a run. */
  readonly listed: readonly number[] | null;
  /** In a run, what a value has more than its face. */
  readonly offset: number;
}

export interface DiceTerm extends Die {
  readonly type: "dice";
  readonly notation: string;
  /** What gives the number of dice, where that is rolled. It then lies from `fewest` to `count`. */
  readonly rolled: Expression | null;
  readonly fewest: number;
  readonly count: number;
  /** Whether the faces are all different, as in `3d6u`. */
  readonly unique: boolean;
  readonly rerolls: readonly { readonly once: boolean; readonly trigger: Trigger }[];
  readonly explode: Readonly<{
    compound: boolean;
    penetrate: boolean;
    once: boolean;
    trigger: Trigger;
  }> | null;
  readonly min: number | null;
  readonly max: number | null;
  readonly select: Selection | null;
  readonly success: Readonly<{ trigger: Trigger; double: Trigger | null; failure: Trigger | null }> | null;
}

export type Expression =
  | DiceTerm
  | { readonly type: "number"; readonly value: number }
  | { readonly type: "negate"; readonly of: Expression }
  | {
      readonly type: "binary";
      readonly op: "+" | "-" | "*" | "/";
      readonly left: Expression;
      readonly right: Expression;
      /** Whether it was written in parentheses. */
      readonly enclosed?: boolean;
    }
  | {
      readonly type: "call";
      readonly name: "floor" | "ceil" | "round" | "abs" | "min" | "max" | "alike";
      readonly of: readonly Expression[];
    }
  | { readonly type: "group"; readonly of: readonly Expression[]; readonly select: Selection | null }
  | { readonly type: "test"; readonly of: Expression; readonly trigger: Trigger };

export interface Notation {
  readonly canonical: string;
  readonly tree: Expression;
  /** From left to right. Those of a rolled count come before the term that they count. */
  readonly terms: readonly DiceTerm[];
  /** The most dice that a round starts with. */
  readonly dice: number;
  /** Whether a reroll can hold its dice. */
  readonly holdable: boolean;
}
