// The sketches in memory, as the flat arrays that the graphs take.

/** @import {Id} from "./api.js" */

/** @typedef {{id: Id, label: string | null, author: string | null}} Row */

/** Rows in order of id, with their vectors and traces end to end. */
export class Table {
  #vectors;
  #traces;
  /** @type {Examples | null} */
  #examples = null;

  /** @param {Row[]} rows @param {Column<Float32Array>} vectors @param {Column<Int8Array>} traces */
  constructor(rows, vectors, traces) {
    this.rows = rows;
    this.#vectors = vectors;
    this.#traces = traces;
  }

  get size() {
    return this.rows.length;
  }

  get vectors() {
    return this.#vectors.first(this.size);
  }

  get traces() {
    return this.#traces.first(this.size);
  }

  /** The rows that have a label. */
  get examples() {
    return (this.#examples ??= new Examples(this.#filter((row) => Boolean(row.label))));
  }

  /** @param {Row} row Its id is the highest. @param {Float32Array} vector @param {Int8Array} trace */
  add(row, vector, trace) {
    this.#vectors.append(this.size, vector);
    this.#traces.append(this.size, trace);
    this.rows.push(row);
    this.#examples = null;
  }

  /** @param {Id} id */
  remove(id) {
    const place = this.rows.findIndex((row) => row.id === id);
    if (place < 0) return;
    this.#vectors.remove(place);
    this.#traces.remove(place);
    this.rows.splice(place, 1);
    this.#examples = null;
  }

  /** @param {Set<Id> | null} ids Null is all. */
  within(ids) {
    return ids ? this.#filter((row) => ids.has(row.id)) : this;
  }

  /** @param {(row: Row) => boolean} wanted @returns {Table} */
  #filter(wanted) {
    const places = [...this.rows.keys()].filter((place) => wanted(this.rows[place]));
    if (places.length === this.size) return this;
    const rows = places.map((place) => this.rows[place]);
    return new Table(rows, this.#vectors.take(places), this.#traces.take(places));
  }
}

/** A table in which every row has a label. */
export class Examples {
  /** @param {Table} table */
  constructor(table) {
    const labels = table.rows.map((row) => /** @type {string} */ (row.label));
    this.table = table;
    /** Each label once, in order, so that a tie does not turn on which was taught first. */
    this.names = [...new Set(labels)].sort();
    const places = new Map(this.names.map((name, place) => [name, place]));
    /** Each row's label, as its place in `names`. */
    this.numbers = BigInt64Array.from(labels, (label) => BigInt(places.get(label) ?? 0));
  }

  /** 1 for each row by this author. @param {string | null} author */
  by(author) {
    const own = new Uint8Array(this.table.size);
    if (author !== null) this.table.rows.forEach((row, place) => (own[place] = Number(row.author === author)));
    return own;
  }
}

/**
 * `width` numbers for each row, with room to grow.
 * @template {Float32Array | Int8Array} T
 */
export class Column {
  #values;
  #width;

  /** @param {T} values @param {number} width */
  constructor(values, width) {
    this.#values = values;
    this.#width = width;
  }

  /** @param {number} count Rows. */
  first(count) {
    return /** @type {T} */ (this.#values.subarray(0, count * this.#width));
  }

  /** @param {number} count The rows so far. @param {T} row */
  append(count, row) {
    if ((count + 1) * this.#width > this.#values.length) {
      const grown = this.#blank(2 * count + 1);
      grown.set(this.#values);
      this.#values = grown;
    }
    this.#values.set(row, count * this.#width);
  }

  /** @param {number} place */
  remove(place) {
    this.#values.copyWithin(place * this.#width, (place + 1) * this.#width);
  }

  /** @param {number[]} places */
  take(places) {
    const [taken, width] = [this.#blank(places.length), this.#width];
    places.forEach((place, n) => taken.set(this.#values.subarray(place * width, (place + 1) * width), n * width));
    return new Column(taken, width);
  }

  /** @param {number} count Rows. @returns {T} */
  #blank(count) {
    return Reflect.construct(this.#values.constructor, [count * this.#width]);
  }
}
