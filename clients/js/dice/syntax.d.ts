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

export interface DiceTerm {
  readonly type: "dice";
  readonly notation: string;
  readonly count: number;
  /** A Fate die has 3. */
  readonly sides: number;
  readonly fate: boolean;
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
      readonly name: "floor" | "ceil" | "round" | "abs" | "min" | "max";
      readonly of: readonly Expression[];
    }
  | { readonly type: "group"; readonly of: readonly Expression[]; readonly select: Selection | null }
  | { readonly type: "test"; readonly of: Expression; readonly trigger: Trigger };

export interface Notation {
  readonly canonical: string;
  readonly tree: Expression;
  /** From left to right. */
  readonly terms: readonly DiceTerm[];
  /** How many dice a round starts with. */
  readonly dice: number;
  /** Whether a reroll can hold its dice. */
  readonly holdable: boolean;
}
