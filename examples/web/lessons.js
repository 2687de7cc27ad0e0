// What the user has taught. It is kept as ink, apart from the bundle, so it outlives a new bundle and a new model.

/** @import {Database, Id, Stroke} from "sketchsql" */

// Each lesson has a key of its own, so that two tabs never overwrite each other's.
const PREFIX = `sketchsql lesson ${location.pathname.replace(/index\.html$/, "")} `;

export class Lessons {
  #db;
  /** @type {Map<Id, string>} Each taught sketch's key in the browser's storage. */
  keys = new Map();

  /** @param {Database} db */
  constructor(db) {
    this.#db = db;
  }

  /** Teaches again what earlier visits did. */
  async restore() {
    for (const key of Object.keys(localStorage).sort()) {
      if (!key.startsWith(PREFIX)) continue;
      const { label, ink } = JSON.parse(localStorage[key]);
      this.keys.set(await this.#db.add(ink, label), key);
    }
  }

  /** @param {readonly Stroke[]} ink @param {string} label */
  async teach(ink, label) {
    const key = `${PREFIX}${Date.now()} ${Math.random()}`;
    const id = await this.#db.add(ink, label);
    try {
      localStorage.setItem(key, JSON.stringify({ label, ink }));
    } catch (error) {
      await this.#db.remove(id); // storage is full or forbidden, and a lesson must not seem to be kept
      throw error;
    }
    this.keys.set(id, key);
  }

  /** @param {Id} id */
  async forget(id) {
    localStorage.removeItem(this.keys.get(id) ?? "");
    this.keys.delete(id);
    await this.#db.remove(id);
  }
}
