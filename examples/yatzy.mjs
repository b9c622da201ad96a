// One Yatzy turn that nobody can rig. Usage: node yatzy.mjs SERVER_URL PUBLIC_KEY
import { commitTo, newSeed, Terning } from "../clients/js/terning.js"; // Once installed: "terning-client".

const [server, key] = process.argv.slice(2);
const red = new Terning(server, { key }); // Red has no token, and so throws only what the site opens.
const { id: room, url, owner_token } = await red.createRoom({ name: "Yatzy" });
const site = red.withToken(owner_token);
const turn = { notation: "5d6", player: "Red", ref: "red-turn-1", max_throws: 3 };

let seed = newSeed(); // Red's, for one throw. The site gets only its commit.
let open = await site.open(room, { ...turn, client_commits: [await commitTo(seed)] });
let roll = await red.finish(await red.pledge(open, { ...turn, room, seed }));
for (;;) {
  const { dice } = roll.results[0];
  console.log(`Throw ${roll.throw}: ${dice.join(" ")}`);
  const times = dice.map((face) => dice.filter((die) => die === face).length);
  const commonest = dice[times.indexOf(Math.max(...times))];
  const hold = [...dice.keys()].filter((position) => dice[position] === commonest);
  if (hold.length === 5 || roll.throw === 3) break;
  seed = newSeed();
  open = await site.openReroll(roll, { hold, client_commits: [await commitTo(seed)] });
  roll = await red.finish(await red.pledge(open, { parent: roll, hold, seed }));
}

console.log(`Anyone can check it: terning verify ${url} --key ${key}`);
