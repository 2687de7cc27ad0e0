// One drawing, searched by one method, with the marks that refine it.

import { about, run } from "./api.js";
import { ink } from "./pad.js";

/** @import { Reply } from "./api.js" */
/** @typedef {readonly import("./surface.js").Stroke[]} Drawing */

const CARDS = 15; // at first, and for each More
const PAGE_CARDS = 9; // for results inside pages, which are larger
const ROWS_A_CARD = 6; // identical drawings share a card, so more rows are asked for than are shown

/** @type {WeakMap<Drawing, Map<string, Query>>} The pad's Undo brings back the same array, and with it its queries. */
const queries = new WeakMap();

export class Query {
  /** @type {Map<string, boolean>} For each marked sketch, whether it is relevant. */
  marks = new Map();
  /** @type {Map<string, boolean>} The marks that the database has. */
  applied = new Map();
  /** Whether the last Refine changed the results. */
  moved = false;
  /** @type {Reply[]} Its statements. */
  writes = [];
  /** @type {string | null} Its row in sketch_queries. Only the first Refine makes one, so drawing writes nothing. */
  #id = null;
  #round = 0;
  #step;
  #cards;

  /**
   * The query for this drawing and method. If strokes have only been added since `before`, the marks carry over.
   * @param {Drawing} drawing @param {string} method @param {Query} [before]
   */
  static of(drawing, method, before) {
    const byMethod = queries.get(drawing) ?? new Map();
    queries.set(drawing, byMethod);
    if (!byMethod.has(method)) {
      const grown = before?.method === method && before.drawing.every((stroke, n) => stroke === drawing[n]);
      byMethod.set(method, Object.assign(new Query(drawing, method), grown ? { marks: new Map(before.marks) } : {}));
    }
    return /** @type {Query} */ (byMethod.get(method));
  }

  /** @param {Drawing} drawing @param {string} method */
  constructor(drawing, method) {
    this.drawing = drawing;
    this.method = method;
    this.#cards = this.#step = method === "spot" ? PAGE_CARDS : CARDS;
  }

  /** The marks that it can use. Topology moves towards what is relevant, and ignores the rest. */
  get verdicts() {
    if (about.readonly || this.method === "spot") return [];
    return this.method === "topology" ? [true] : [true, false];
  }

  /** The sketches whose mark has been set, changed or withdrawn since the last Refine. */
  get pending() {
    const ids = new Set([...this.marks.keys(), ...this.applied.keys()]);
    return [...ids].filter((id) => this.marks.get(id) !== this.applied.get(id));
  }

  /** Giving the same mark again withdraws it. @param {string} id @param {boolean} relevant */
  toggle(id, relevant) {
    if (this.marks.get(id) === relevant) this.marks.delete(id);
    else this.marks.set(id, relevant);
  }

  async results() {
    const [cards, k] = [this.#cards, this.#rowsFor(this.#cards)];
    const reply = await (this.#id
      ? run("results", { query_id: this.#id, cards })
      : run(this.method === "spot" ? "spot" : "search", { ink: ink(this.drawing), k, method: this.method, cards }));
    const { found = reply.rows.length } = reply;
    const shown = reply.rows.flatMap((row) => [row, ...(row.copies ?? [])]).length;
    return { ...reply, more: cards < about.limits.rows && (shown < found || (found === k && k < about.limits.rows)) };
  }

  /** @param {number} cards */
  #rowsFor(cards) {
    return Math.min(this.method === "spot" ? cards : cards * ROWS_A_CARD, about.limits.rows);
  }

  async widen() {
    const cards = Math.min(this.#cards + this.#step, about.limits.rows);
    if (this.#id) await run("widen", { query_id: this.#id, k: this.#rowsFor(cards) });
    this.#cards = cards;
  }

  /** One round of feedback. */
  async refine() {
    const [marks, pending] = [new Map(this.marks), this.pending];
    const order = async () => (await this.results()).rows.map((row) => row.id).join();
    const before = await order();
    const writes = [];
    if (!this.#id) {
      writes.push(await run("ask", { ink: ink(this.drawing), k: this.#rowsFor(this.#cards), method: this.method }));
      this.#id = writes[0].rows[0].id;
    }
    const query_id = this.#id;
    const ratings = Object.fromEntries([...marks].filter(([id]) => pending.includes(id)));
    const withdrawn = pending.filter((id) => !marks.has(id));
    if (withdrawn.length) writes.push(await run("unrate", { query_id, ids: JSON.stringify(withdrawn) }));
    if (withdrawn.length < pending.length) {
      writes.push(await run("rate", { query_id, round: ++this.#round, ratings: JSON.stringify(ratings) }));
    }
    const moved = (await order()) !== before;
    Object.assign(this, { applied: marks, writes, moved });
  }
}
