/**
 * A memory in Web Storage, which has room for a few million characters and so must forget.
 *
 * Items are spread over a fixed number of shelves by their names' hashes. A full shelf drops its oldest, and
 * keeps the start of each one's hash for good. So it can always tell a forgotten name from a new one, and
 * errs only by taking a new one for forgotten.
 */

/** @import * as Public from "../types/terning.js" */

import { fromHex, sha256 } from "../bytes.js";
import { TerningError } from "../errors.js";

/**
 * @typedef {object} Shelf
 * @property {[id: string, value: string][]} items Oldest first.
 * @property {string} dropped The starts of the dropped items' ids, each `width` characters long.
 * @property {number} width
 */

/** @typedef {{shelves: number, items: number, dropped: number}} Limits The last two are characters a shelf. */

/** @type {Record<string, Limits>} By a name's second word. The few other names are stored as they are. */
const LIMITS = {
  seed: { shelves: 64, items: 3_000, dropped: 16_000 },
  room: { shelves: 16, items: 16_000, dropped: 0 },
  sent: { shelves: 8, items: 64_000, dropped: 8_000 },
};
const SHELVED = /^terning (seed|room|sent) /;
const ID_LENGTH = 20;
const FIRST_WIDTH = 8;

/** @param {string} name */
async function placeOf(name) {
  const [, kind] = SHELVED.exec(name) ?? [];
  if (!kind) return null;
  const [first, ...rest] = fromHex(await sha256(name));
  const limits = LIMITS[kind];
  const id = btoa(String.fromCharCode(...rest)).slice(0, ID_LENGTH);
  return { name, id, limits, shelf: `terning shelf ${kind} ${first % limits.shelves}` };
}

/** @typedef {NonNullable<Awaited<ReturnType<typeof placeOf>>>} Place */

/** @type {(shelf: Shelf) => string[]} */
const droppedFrom = ({ dropped, width }) => dropped.match(new RegExp(`.{${width}}`, "g")) ?? [];

/** @type {(shelf: Shelf, count: number, limits: Limits) => void} */
function dropOldest(shelf, count, limits) {
  const ids = shelf.items.splice(0, count).map(([id]) => id.slice(0, shelf.width));
  if (!limits.dropped) return;
  shelf.dropped += ids.join("");
  while (shelf.dropped.length > limits.dropped) {
    shelf.dropped = [...new Set(droppedFrom(shelf).map((start) => start.slice(0, -1)))].join("");
    shelf.width--;
  }
}

/** @param {unknown} cause */
const isFull = (cause) =>
  new TerningError("the client's memory cannot be saved, since its storage is full or blocked", { cause });

/** @type {typeof Public.storageMemory} */
export function storageMemory(storage) {
  /** @type {(place: Place) => Shelf} */
  const load = ({ shelf }) =>
    JSON.parse(storage.getItem(shelf) ?? "null") ?? { items: [], dropped: "", width: FIRST_WIDTH };

  /** @type {(place: Place, shelf: Shelf) => void} */
  function save(place, shelf) {
    let size = 0;
    const older = shelf.items.slice(0, -1).reverse();
    const fitting = older.filter(([id, value]) => {
      size += id.length + value.length;
      return size + (shelf.items.at(-1)?.[1].length ?? 0) <= place.limits.items;
    });
    dropOldest(shelf, older.length - fitting.length, place.limits);
    for (;;) {
      try {
        return storage.setItem(place.shelf, JSON.stringify(shelf));
      } catch (cause) {
        if (shelf.items.length < 2) throw isFull(cause);
        dropOldest(shelf, shelf.items.length >> 1, place.limits);
      }
    }
  }

  /**
   * Writes the places, which share a shelf, with no pause in which another tab could. Null deletes.
   * @type {(places: Place[], read: (name: string) => string | null) => void}
   */
  function put(places, read) {
    const shelf = load(places[0]);
    const items = new Map(shelf.items);
    for (const { name, id } of places) {
      const value = read(name);
      items.delete(id);
      if (value !== null) items.set(id, value);
      storage.removeItem(name);
    }
    save(places[0], { ...shelf, items: [...items] });
  }

  /** Release 2 stored each item by itself, and may have filled the storage. */
  async function shelveLooseItems() {
    const names = Array.from({ length: storage.length ?? 0 }, (_, nth) => storage.key?.(nth) ?? "");
    /** @type {Record<string, Place[]>} */
    const byShelf = {};
    for (const place of await Promise.all(names.map(placeOf))) {
      if (!place) continue;
      byShelf[place.shelf] ??= [];
      byShelf[place.shelf].push(place);
    }
    for (const places of Object.values(byShelf)) {
      const left = places.filter(({ name }) => storage.getItem(name) !== null);
      if (left.length) put(left, (name) => storage.getItem(name));
    }
  }

  /** @type {Promise<void> | undefined} */
  let tidied;
  /** @param {string} name */
  async function find(name) {
    tidied ??= shelveLooseItems();
    await tidied;
    return placeOf(name);
  }

  return {
    async get(name) {
      const place = await find(name);
      return (place && new Map(load(place).items).get(place.id)) ?? storage.getItem(name);
    },
    async set(name, value) {
      const place = await find(name);
      if (place) return put([place], () => value);
      try {
        storage.setItem(name, value);
      } catch (cause) {
        throw isFull(cause);
      }
    },
    async delete(name) {
      const place = await find(name);
      return place ? put([place], () => null) : storage.removeItem(name);
    },
    async forgot(name) {
      const place = await find(name);
      if (!place) return false;
      const shelf = load(place);
      return droppedFrom(shelf).includes(place.id.slice(0, shelf.width));
    },
  };
}
