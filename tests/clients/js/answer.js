// Does the job named in the argument for each item of the JSON list on standard input, and prints the answers.

import { json } from "node:stream/consumers";
import { parseCanonical } from "../../../clients/js/dice/notation.js";
import { digestOf, summaryOf, termsOf, throwDice } from "../../../clients/js/dice/roller.js";
import { FaceStream } from "../../../clients/js/dice/stream.js";
import { parse } from "../../../clients/js/dice/typed.js";
import { line, marks, NotationError, verify } from "../../../clients/js/terning.js";

const bytes = (base64) => (base64 === undefined ? undefined : Buffer.from(base64, "base64"));

const jobs = {
  async roll({ notation: text, rounds, held = [], server_seed, client_seeds = [] }) {
    const notation = parseCanonical(text);
    const stream = await FaceStream.ofSeeds(server_seed, client_seeds);
    const { results, draws } = await throwDice(notation, rounds, held, stream);
    const digest = await digestOf(stream.drawn, results);
    const { canonical } = notation;
    return { canonical, terms: termsOf(notation), results, summary: summaryOf(results), draws, digest };
  },

  parse({ notation, ...options }) {
    try {
      return parse(notation, options).canonical;
    } catch (error) {
      if (error instanceof NotationError) return null;
      throw error;
    }
  },

  marks: (roll) => (roll.results ? marks(roll) : null),

  lines: ({ roll, ...options }) => ["text", "markdown", "bbcode"].map((style) => line(roll, style, options)),

  verify: ({ data, since, ...options }) => verify(bytes(data), { ...options, since: bytes(since) }),

  verifyInPieces({ data, step, key }) {
    const whole = bytes(data);
    async function* pieces() {
      for (let at = 0; at < whole.length; at += step) yield whole.subarray(at, at + step);
    }
    return verify(pieces(), { key });
  },
};

const answers = [];
for (const question of await json(process.stdin)) answers.push(await jobs[process.argv[2]](question));
console.log(JSON.stringify(answers));
