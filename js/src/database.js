// `open`, and the object that it gives. api.d.ts documents both.

/** @import * as api from "./api.js" */
import * as check from "./arguments.js";
import { Bundle } from "./bundle.js";
import { shown, SketchError } from "./errors.js";
import { Graphs, preload, vectorOf } from "./graphs.js";
import { readInk, toJson } from "./ink.js";
import { library, Sqlite } from "./sqlite.js";
import { Column, Table } from "./table.js";

/** @type {typeof api.open} */
export async function open(source) {
  const [sqlite3, bytes] = await Promise.all([library(), bytesOf(source), preload()]);
  const sql = new Sqlite(sqlite3, bytes);
  /** @type {Graphs | undefined} */
  let graphs;
  try {
    const bundle = new Bundle(sql);
    graphs = new Graphs((name) => bundle.graph(name));
    return new Database(sql, bundle, graphs, await load(bundle, graphs));
  } catch (error) {
    sql.close();
    await graphs?.close();
    throw error;
  }
}

/** @param {api.Source | PromiseLike<api.Source>} promised */
async function bytesOf(promised) {
  const source = await promised;
  if (ArrayBuffer.isView(source)) return new Uint8Array(source.buffer, source.byteOffset, source.byteLength);
  if (source instanceof ArrayBuffer) return new Uint8Array(source);
  if (typeof source?.arrayBuffer !== "function") {
    throw new SketchError(`open takes a file's bytes, as from fetch(url) or readFile(path), not ${shown(source)}`);
  }
  if ("ok" in source && !source.ok) throw new SketchError(`cannot fetch ${source.url}: status ${source.status}`);
  return new Uint8Array(await source.arrayBuffer());
}

/** @param {Bundle} bundle @param {Graphs} graphs */
async function load(bundle, graphs) {
  for (const [id, ink] of bundle.undescribed()) bundle.describe(id, await graphs.pack(ink));
  const { rows, codes, traces } = bundle.described();
  const vectors = rows.length ? await graphs.unpack(codes, rows.length) : new Float32Array();
  return new Table(rows, new Column(vectors, bundle.dimensions), new Column(traces, bundle.traceBytes));
}

/**
 * Each method copies its arguments before it waits for its turn, so the caller may go on drawing into them.
 * @implements {api.Database}
 */
class Database {
  #sql;
  #bundle;
  #graphs;
  #table;
  /** @type {Promise<unknown>} */
  #last = Promise.resolve();
  /** @type {Promise<void> | null} */
  #closing = null;

  /** @param {Sqlite} sql @param {Bundle} bundle @param {Graphs} graphs @param {Table} table */
  constructor(sql, bundle, graphs, table) {
    this.#sql = sql;
    this.#bundle = bundle;
    this.#graphs = graphs;
    this.#table = table;
  }

  /** @param {unknown} like @param {unknown} [first] @param {unknown} [rest] */
  async search(like, first, rest) {
    const given = check.options(["k", "within"], first, rest);
    const [k, within] = [check.count(given.k, 10), check.ids(given.within)];
    const query = like instanceof Float32Array ? this.#checkedVector(like) : readInk(like);
    return this.#inTurn(async () => {
      const table = this.#table.within(within);
      if (!table.size || !k) return [];
      const vector = Array.isArray(query) ? await this.#graphs.embed(query) : query;
      const { rows, distances, similarities } = await this.#graphs.nearest(vector, table, k, this.#bundle.threshold);
      return rows.flatMap((row, n) => {
        const sketch = this.#bundle.sketch(table.rows[row].id);
        return sketch
          ? Object.assign(sketch, { rank: n + 1, distance: distances[n], similarity: similarities[n] })
          : [];
      });
    });
  }

  /** @param {unknown} ink @param {unknown} [options] */
  async recognize(ink, options) {
    const { known, candidates } = await this.#answer(ink, check.options(["author", "within"], undefined, options), 1);
    return known ? candidates[0].label : null;
  }

  /** @param {unknown} ink @param {unknown} [first] @param {unknown} [rest] */
  async candidates(ink, first, rest) {
    const given = check.options(["k", "author", "within"], first, rest);
    return (await this.#answer(ink, given, check.count(given.k, 5))).candidates;
  }

  /** @param {unknown} ink */
  async embed(ink) {
    const strokes = readInk(ink);
    return this.#inTurn(async () => /** @type {Float32Array} */ ((await this.#graphs.embed(strokes)).data));
  }

  /** @param {unknown} ink @param {unknown} [first] @param {unknown} [rest] */
  async add(ink, first, rest) {
    const given = check.options(["label", "author", "source", "meta"], first, rest);
    const [label, author, source] = ["label", "author", "source"].map((name) => check.text(given[name], name));
    const strokes = readInk(ink);
    const row = [toJson(strokes), label, author, source, check.json(given.meta)];
    return this.#inTurn(async () => {
      const description = await this.#graphs.pack(strokes);
      const vector = await this.#graphs.unpack(description.code, 1);
      const id = this.#bundle.insert(row, description);
      this.#table.add({ id, label, author }, vector, description.trace);
      return id;
    });
  }

  /** @param {unknown} sketch */
  async remove(sketch) {
    const id = check.id(sketch);
    return this.#inTurn(() => {
      const deleted = this.#bundle.delete(id);
      if (deleted) this.#table.remove(id);
      return deleted;
    });
  }

  /** @param {unknown} sketch */
  async get(sketch) {
    const id = check.id(sketch);
    return this.#inTurn(() => this.#bundle.sketch(id));
  }

  /** @param {string} sql @param {readonly api.SqlValue[]} values */
  async query(sql, values = []) {
    if (!Array.isArray(values)) throw new SketchError(`a query's values must be an array, not ${shown(values)}`);
    const copied = [...values];
    return this.#inTurn(() => this.#sql.query(sql, copied));
  }

  async export() {
    return this.#inTurn(() => this.#sql.export());
  }

  async close() {
    return (this.#closing ??= this.#inTurn(() => {
      this.#sql.close();
      return this.#graphs.close();
    }));
  }

  /** @param {unknown} ink @param {Record<string, unknown>} given @param {number} k */
  #answer(ink, given, k) {
    const [strokes, author, within] = [readInk(ink), check.text(given.author, "author"), check.ids(given.within)];
    return this.#inTurn(async () => {
      const { examples } = this.#table.within(within);
      if (!examples.table.size) return { known: false, candidates: [] };
      const { known, labels, scores } = await this.#graphs.recognize(strokes, examples, author, k);
      const best = labels.slice(0, k);
      return {
        known,
        candidates: best.map((label, n) => ({ label: examples.names[label], rank: n + 1, score: scores[n] })),
      };
    });
  }

  /** @param {Float32Array} values */
  #checkedVector(values) {
    if (values.length !== this.#bundle.dimensions || !values.every(Number.isFinite)) {
      throw new SketchError(`a vector must be ${this.#bundle.dimensions} finite numbers, as embed gives`);
    }
    return vectorOf(values.slice());
  }

  /** After all earlier calls, so that none sees another half done. @template T @param {() => T | Promise<T>} work */
  #inTurn(work) {
    if (this.#closing) throw new SketchError("the database is closed");
    const result = this.#last.then(work);
    this.#last = result.catch(() => {}); // its caller gets the error
    return result;
  }
}
