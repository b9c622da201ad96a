// What only this client does, on the real server that test_only_javascript.py has started.

import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect } from "node:util";
import {
  commitTo,
  heldFaces,
  newSeed,
  rollDice,
  storageMemory,
  Terning,
  verify,
} from "../../../clients/js/terning.js";

const { SERVER, LOG_KEY: key, SITE_KEY } = process.env;
const anyone = new Terning(SERVER, { key });

async function newRoom(options) {
  const { id, owner_token } = await anyone.createRoom({ name: "Test" });
  return [id, new Terning(`${SERVER}/`, { key, token: owner_token, ...options })];
}

async function all(items) {
  const list = [];
  for await (const item of items) list.push(item);
  return list;
}

test("notation that only the server reads needs the caller's word", async () => {
  const [room, owner] = await newRoom();
  for (const [notation, canonical] of [
    ["5d10>=8!", "5d10!10>=8"],
    ["4d6min2rr1>=5", "4d6rr1min2>=5"],
    ["4d6kh 3", "4d6kh3"],
  ]) {
    await assert.rejects(owner.roll(room, { notation }), { name: "NotationError", canonical });
    assert.equal((await owner.roll(room, { notation }, { canonical })).notation, canonical);
  }
  for (const notation of ["1d20 adv", "1d", "2d20[attack] kh", "2d6 3"])
    await assert.rejects(owner.roll(room, { notation }), { status: 422 });
  const readings = [{ notation: "5d10>=7" }, { notation: "5d10>=8" }];
  await assert.rejects(owner.roll(room, { notation: "5d10>7" }), { readings });
  assert.equal((await owner.updateRoom(room, { name: "Typed" })).last_seq, 3);
});

test("a request that the server would read otherwise opens no roll", async () => {
  const [room, owner] = await newRoom();
  const typed = { notation: "5d10>8", dialect: "roll20", ref: "turn-1" };
  await assert.rejects(owner.roll(room, typed), { name: "NotationError", message: /5d10>=8/ });
  assert.equal((await owner.roll(room, typed, { canonical: "5d10>=8" })).seq, 1);
});

test("a reroll's pledge needs no room, a query takes a Date, and an export is verified as a Response", async () => {
  const [room, owner] = await newRoom();
  const [parent, seed] = [await owner.roll(room, { notation: "2d6" }), newSeed()];
  const open = await owner.openReroll(parent, { hold: [0], client_commits: [await commitTo(seed)] });
  assert.equal((await owner.finish(await owner.pledge(open, { seed, parent, hold: [0] }))).throw, 2);
  assert.equal((await all(anyone.history(room, { since: new Date(0) }))).length, 2);
  const { commits } = await owner.sentCommits(room);
  assert.deepEqual(
    await verify(await anyone.exportRoom(room), { key, commits, since: await anyone.proof(parent.id) }),
    await owner.verifyRoom(room),
  );
});

test("a site's rooms come in pages of any size", async () => {
  const site = anyone.withToken(SITE_KEY);
  await Promise.all([site.createRoom(), site.createRoom()]);
  assert.equal((await all(site.rooms({ limit: 1 }))).length, 2);
});

test("events tell when the caller's fetch breaks, and end at an abort", async () => {
  let cut;
  const cuttable = (url, init) => {
    if (!url.includes("/events")) return fetch(url, init);
    cut = new AbortController();
    return fetch(url, { ...init, signal: cut.signal });
  };
  const [room, owner] = await newRoom({ fetch: cuttable });
  const roll = () => owner.roll(room, { sides: 6 }, { checked: false });
  const [seen, states] = [[], []];
  await roll();
  for await (const { data } of owner.events(room, { after: -1, onState: (live) => states.push(live) })) {
    if (seen.push(data.seq) === 2) break;
    cut.abort();
    await roll();
  }
  assert.deepEqual(seen, [1, 2]);
  assert.deepEqual(states, [true, false, true]);
  assert.deepEqual(await all(anyone.events("lobby", { signal: AbortSignal.timeout(50) })), []);
});

test("the device rolls and holds with no server", async () => {
  const first = await rollDice("50dFmin0");
  const positions = Array.from({ length: 49 }, (_, position) => position);
  const second = await rollDice("50dFmin0", {
    held: heldFaces({ notation: "50dFmin0", ...first }, positions),
  });
  assert.deepEqual(second.results[0].dice.slice(0, 49), first.results[0].dice.slice(0, 49));
  const { summary } = await rollDice("100d6", { rounds: 1000 });
  assert.deepEqual([summary.lowest, summary.highest], [1, 6]);
  await assert.rejects(rollDice("101d6", { rounds: 10_000 }), { name: "NotationError" });
  await assert.rejects(rollDice("2d6>=6"), { name: "NotationError" });
  assert.equal((await rollDice("2d6>=6", { strict: false })).results[0].dice.length, 2);
});

test("a client that is logged does not show its token", () => {
  const dice = new Terning(SERVER, { token: SITE_KEY });
  for (const each of [dice, anyone.withToken(SITE_KEY)])
    assert.ok(!inspect(each, { depth: null }).includes(SITE_KEY));
});

test("an abort ends an export that has stalled", { timeout: 30_000 }, async () => {
  for (const read of [
    (dice, options) => dice.verifyRoom("lobby", options),
    async (dice, options) => (await dice.exportRoom("lobby", options)).text(),
  ]) {
    const stop = new AbortController();
    const stalled = new ReadableStream({ pull: () => void setTimeout(() => stop.abort(), 50) });
    const dice = new Terning(SERVER, { key, fetch: async () => new Response(stalled) });
    await assert.rejects(read(dice, { signal: stop.signal }), { name: "AbortError" });
  }
});

/** Like `localStorage`, with room for so many characters. */
function newStorage(quota) {
  const items = new Map();
  const sizeOf = (name) => (items.has(name) ? name.length + items.get(name).length : 0);
  return {
    used: 0,
    get length() {
      return items.size;
    },
    key: (nth) => [...items.keys()][nth],
    getItem: (name) => items.get(name) ?? null,
    setItem(name, value) {
      const used = this.used - sizeOf(name) + name.length + value.length;
      if (used > quota) throw new DOMException("full", "QuotaExceededError");
      items.set(name, value);
      this.used = used;
    },
    removeItem(name) {
      this.used -= sizeOf(name);
      items.delete(name);
    },
  };
}

async function pledged(dice, room, seed) {
  const open = await dice.open(room, { sides: 6, client_commits: [await commitTo(seed)] });
  return dice.pledge(open, { seed, room, sides: 6 });
}

test("a storage that forgets goes on, refuses an old seed, and says what it forgot", async () => {
  const storage = newStorage(1_000_000);
  const memory = storageMemory(storage);
  const [room, owner] = await newRoom({ memory });
  const [old, waiting] = [await pledged(owner, room, newSeed()), await pledged(owner, room, newSeed())];
  await owner.finish(old);
  for (let nth = 0; nth < 8_000; nth++) await memory.set(`terning seed ${newSeed()}`, newSeed());
  for (let nth = 0; nth < 200; nth++) await memory.set(`terning sent room-${nth}`, "0".repeat(25_000));
  assert.equal(await memory.get(`terning seed ${await commitTo(old.seed)}`), null);

  await assert.rejects(pledged(owner, room, old.seed), { code: "pledge" });
  await owner.finish(waiting);
  await owner.finish(await pledged(owner, room, newSeed()));
  const { mine, forgotten } = await owner.verifyRoom(room);
  assert.deepEqual({ mine, forgotten }, { mine: 2, forgotten: true });
});

test("a storage that release 2 has filled is tidied, and its pledges still bind", async () => {
  const [storage, seed] = [newStorage(50_000), newSeed()];
  storage.setItem(`terning seed ${await commitTo(seed)}`, newSeed());
  assert.throws(() => {
    for (;;) storage.setItem(`terning seed ${newSeed()}`, newSeed());
  });
  const [room, owner] = await newRoom({ memory: storageMemory(storage) });
  await assert.rejects(pledged(owner, room, seed), { code: "pledge" });
  assert.equal((await owner.finish(await pledged(owner, room, newSeed()))).status, "done");
});

test("a storage with no room at all is named as the cause", async () => {
  const [room, owner] = await newRoom({ memory: storageMemory(newStorage(0)) });
  await assert.rejects(owner.roll(room, { sides: 6 }), { name: "TerningError", message: /storage is full/ });
});
