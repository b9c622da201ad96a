// Calls the JavaScript client for remote_control.py: one JSON request a line in, one response a line out.
import { createInterface } from "node:readline";
import { Terning } from "../../clients/js/terning.js";

const objects = [];
const memories = new Map();
const keep = (object) => objects.push(object) - 1;

function newClient(server, { memory, ...options } = {}) {
  if (memory && !memories.has(memory)) memories.set(memory, new Map());
  return new Terning(server, { ...options, memory: memories.get(memory) });
}

async function call({ target, method, args }) {
  const value = target === null ? newClient(...args) : await objects[target][method](...args);
  if (value instanceof Terning) return { object: keep(value) };
  if (value instanceof Response) return { text: await value.text() };
  return value?.[Symbol.asyncIterator] ? { iterator: keep(value) } : { value: value ?? null };
}

function described(error) {
  const { name, message, stack, code, seq, status, problem, passing, remembered, room, roll, results } =
    error;
  const fields = { code, seq, status, problem, passing, remembered, room, roll, results };
  return { error: { name, message, stack, fields, resumes: Boolean(error.resume) }, object: keep(error) };
}

for await (const line of createInterface({ input: process.stdin })) {
  console.log(JSON.stringify(await call(JSON.parse(line)).catch(described)));
}
// An event stream that a test left open would keep the process alive.
process.exit();
