// Every method of the client, on the real server that test_whole_api.py has started.

import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect } from "node:util";
import { commitTo, heldFaces, newSeed, rollDice, Terning, verify } from "../../../clients/js/terning.js";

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

const kinds = ({ records }) => records.map(({ receipt }) => /\nkind (\w+)/.exec(receipt)[1]);
const seqs = (rolls) => rolls.map(({ seq }) => seq);

test("a turn is two-step, keeps its holds, and verifies as a whole", async () => {
  const [room, owner] = await newRoom();
  const { token, id } = await owner.addPlayer(room, { name: "Åse", may_set_ref: true });
  const player = owner.withToken(token);
  assert.equal((await player.getRoom(room)).you.name, "Åse");
  const first = await player.roll(room, { notation: "5T6 # Yatzy", max_throws: 3, ref: "turn-1" });
  const second = await player.reroll(first, { hold: [3, 0] });
  const third = await player.reroll(second.id, { hold: [0], label: " Last " });
  assert.deepEqual([kinds(third), first.label, third.throw], [["open", "finish"], "Yatzy", 3]);
  assert.equal(third.results[0].dice[0], first.results[0].dice[0]);
  await assert.rejects(player.reroll(third), { name: "ApiError", passing: false });
  const taken = await player.roll(room, { sides: 6, ref: "turn-1" }).catch((error) => error);
  assert.deepEqual([taken.status, taken.problem.roll], [409, first.id]);

  assert.deepEqual(seqs(await all(anyone.history(room, { order: "asc", limit: 2 }))), [1, 2, 3]);
  assert.deepEqual(seqs(await all(anyone.history(room, { ref: "turn-1", since: new Date(0) }))), [1]);
  assert.equal((await anyone.stats(room, { sides: 6 })).dice[0].count, 5 + 3 + 4);
  const report = await player.verifyRoom(room);
  assert.deepEqual([report.verdict, report.rolls], ["verified", 3]);
  assert.deepEqual(
    await verify(await anyone.exportRoom(room), { key, since: await anyone.proof(first.id) }),
    report,
  );
  await assert.rejects(anyone.check({ ...first, label: "Chance" }), { code: "shown", seq: 1 });

  await owner.revokePlayer(room, id);
  assert.deepEqual(await owner.players(room), [await owner.getPlayer(room, id)]);
  await assert.rejects(player.roll(room, { sides: 6 }), { status: 401 });
});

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
  assert.equal((await anyone.setup({ notation: "2T6" })).notation, "2d6");
  assert.equal((await anyone.odds({ notation: "2d6+1" })).mean, 8);
});

test("a request that the server would read otherwise opens no roll", async () => {
  const [room, owner] = await newRoom();
  const typed = { notation: "5d10>8", dialect: "roll20", ref: "turn-1" };
  await assert.rejects(owner.roll(room, typed), { name: "NotationError", message: /5d10>=8/ });
  await assert.rejects(owner.roll(room, { notation: "2d6", hidden: "on" }), TypeError);
  assert.equal((await owner.roll(room, typed, { canonical: "5d10>=8" })).seq, 1);
  assert.equal((await owner.roll(room, { notation: "4d6k3", dialect: "roll20" })).notation, "4d6kh3");
  assert.equal((await owner.roll(room, { notation: "1d20+5 dF" })).notation, "1d20+5dF");
  assert.throws(() => new Terning("localhost:8000"), TypeError);
});

test("hidden, private, named and batched rolls", async () => {
  const [room, owner] = await newRoom();
  const player = owner.withToken((await owner.addPlayer(room, { name: "Bo" })).token);
  const blind = await player.roll(room, { sides: 20, hidden: true }, { checked: false });
  await assert.rejects(player.reroll(blind), { code: "withheld" });
  assert.deepEqual(kinds(await owner.reveal(blind.id)), ["roll", "reveal"]);
  const own = await player.roll(room, { count: 2, faces: ["Å, ja", " nej "], private: true });
  assert.equal((await player.reroll(own, { hold: [1] })).private, true);
  assert.equal((await anyone.getRoll(own.id)).omitted, "hidden");

  const requests = ["3d6u", "5d10>=7ds10", "100d6", ...Array(5).fill("1d4")].map((notation) => ({
    notation,
  }));
  const rolls = await owner.batch(room, requests);
  assert.deepEqual(seqs(rolls), [4, 5, 6, 7, 8, 9, 10, 11]);
  assert.ok(rolls.every(({ status }) => status === "done"));
  const [large] = await owner.batch(room, [{ notation: "100d6", rounds: 11 }]);
  assert.equal(large.results.length, 11);
  assert.deepEqual((await owner.batch(room, [{ sides: 6 }], { checked: false })).map(kinds), [["roll"]]);
});

test("two players each keep a seed, and are never online together", async () => {
  const [room, owner] = await newRoom();
  const [red, blue] = [newSeed(), newSeed()];
  const client_commits = [await commitTo(red), await commitTo(blue)];
  const { id } = await owner.open(room, { notation: "2d6", client_commits });
  const [atRed, atBlue] = [new Terning(SERVER, { key }), new Terning(SERVER, { key })];
  await assert.rejects(atRed.pledge(id, { seed: red, room, notation: "2d8" }), { code: "pledge" });
  await assert.rejects(atRed.pledge(id, { seed: newSeed(), room, notation: "2d6" }), { code: "pledge" });
  await assert.rejects(atRed.pledge(id, { seed: red, room, notation: "2d6", maxThrows: 3 }), TypeError);
  const saved = JSON.stringify(await atRed.pledge(id, { seed: red, room, notation: "2d6" }));
  assert.deepEqual((await atRed.sendSeed(JSON.parse(saved))).waiting_for, [1]);
  const done = await atBlue.sendSeed(await atBlue.pledge(id, { seed: blue, room, notation: "2d6" }));
  assert.deepEqual((await atRed.result(JSON.parse(saved))).results, done.results);

  const again = await owner.openReroll(done, { hold: [0], client_commits });
  await assert.rejects(atRed.pledge(again, { seed: red, parent: done, hold: [0] }), /pledged to another/);
  const agreed = { seed: blue, parent: done, hold: [0] };
  await assert.rejects(owner.pledge(again, { ...agreed, notation: "2d8" }), TypeError);
  const inCapitals = client_commits.map((commit) => commit.toUpperCase());
  const pledge = await owner.pledge(again, { ...agreed, client_commits: inCapitals });
  assert.equal((await owner.finish(pledge, [red, blue])).throw, 2);
});

test("a ticket is thrown once, with no token", async () => {
  const [room, owner] = await newRoom();
  const ticket = await owner.ticket(room, { notation: "10d20", player: "Cy" });
  const thrown = await anyone.throwTicket(ticket.url);
  assert.deepEqual((await owner.throwTicket(ticket)).results, thrown.results);
});

test("events resume after a broken connection, and end with the room", async () => {
  let cut;
  const cuttable = (url, init) => {
    if (!url.includes("/events")) return fetch(url, init);
    cut = new AbortController();
    return fetch(url, { ...init, signal: cut.signal });
  };
  const [room, owner] = await newRoom({ fetch: cuttable });
  const roll = () => owner.roll(room, { sides: 6, player: "Bo" }, { checked: false });
  const steps = [
    () => roll(cut.abort()),
    () => owner.erase(room, { player: "Bo" }),
    () => owner.closeRoom(room),
    () => owner.deleteRoom(room),
    () => owner.deleteRoom(room),
  ];
  const [seen, states] = [[], []];
  await roll();
  for await (const { type, data } of owner.events(room, {
    after: -1,
    all: true,
    onState: (live) => states.push(live),
  })) {
    seen.push(data.seq ?? type);
    await steps.shift()();
  }
  assert.deepEqual(seen, [1, 2, "erased", "closed", "deleted"]);
  assert.deepEqual(states.slice(0, 3), [true, false, true]);
  assert.equal((await owner.withToken(null).verifyRoom(room)).verdict, "verified");
  assert.deepEqual(await all(anyone.events("lobby", { signal: AbortSignal.timeout(50) })), []);
});

test("a site finds its rooms, follows their changes and replaces a token", async () => {
  const site = anyone.withToken(SITE_KEY);
  const { id, owner_token } = await site.createRoom({ ref: "match-1" });
  await site.createRoom();
  assert.equal((await all(site.rooms({ limit: 1 }))).length, 2);
  assert.equal((await all(site.rooms({ ref: "match-1" })))[0].id, id);
  assert.deepEqual(await site.eraseEverywhere({ player: "Nobody" }), { rooms: [] });
  const replaced = await site.withToken(owner_token).replaceOwnerToken(id);
  await assert.rejects(site.withToken(owner_token).getRoom(id), { status: 401 });
  await site.withToken(replaced.owner_token).roll(id, { sides: 6 });
  const { data, cursor } = await site.changes();
  assert.deepEqual(
    data.map(({ type }) => type),
    ["roll.created", "roll.updated"],
  );
  assert.deepEqual((await site.changes({ after: cursor })).data, []);
});

test("a roll that an outage stopped is resumed, and made once", async () => {
  const lose = ["/rolls", "/finish"];
  const lossy = async (url, init) => {
    const response = await fetch(url, init);
    if (url.endsWith(lose[0])) throw new TypeError(`lost the answer to ${lose.shift()}`);
    return response;
  };
  const [room, owner] = await newRoom({ fetch: lossy, patience: 0 });
  const resume = (error) => error.resume();
  const roll = await owner.roll(room, { sides: 6 }).catch(resume).catch(resume);
  assert.deepEqual([lose, roll.status, (await owner.getRoom(room)).last_seq], [[], "done", 1]);
});

test("a memory outlives its client, and can be forgotten", async () => {
  const memory = new Map();
  const [room, owner] = await newRoom({ key: undefined, memory });
  await owner.roll(room, { sides: 6 });
  assert.deepEqual([await owner.logKey()], (await owner.log()).keys);
  const [keyName, roomName] = memory.keys();

  memory.set(
    roomName,
    memory.get(roomName).replace(/\nbody ./, (start) => `\nbody ${start.endsWith("0") ? 1 : 0}`),
  );
  const later = new Terning(SERVER, { memory });
  await assert.rejects(later.verifyRoom(room), { name: "ContradictionError", code: "history" });
  await assert.rejects(all(later.history(room)), { code: "history", room });
  await later.forget(room);
  assert.equal((await later.verifyRoom(room)).verdict, "verified");

  memory.set(keyName, "dice.example+527b298a+AQOhB7/zzhC+HXDdGOdLwJln5NYwm6UNXx3chmQSVTG4");
  const last = new Terning(SERVER, { memory });
  await assert.rejects(last.roll("lobby", { sides: 6 }), { code: "key" });
  await last.forgetKey();
  assert.equal(await last.logKey(), key);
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
