// What is read from a bundle's tables, and written to them. schema/user/bundle.sql specifies those.

/** @import {Id, Point, Sketch} from "./api.js" */
/** @import {Sqlite} from "./sqlite.js" */
import { SketchError } from "./errors.js";
import { readInk } from "./ink.js";

/** @typedef {{code: Int8Array, trace: Int8Array}} Description */

const INTERFACE = 1;
const AGAIN = "make it again with `sketchsql bundle`";
// Without these, a description could outlive the ink that it was made from.
const TRIGGERS = ["sketch_inserted", "sketch_deleted", "sketch_redrawn", "sketch_write_confirmed"];
const NAMES = "CAST(label AS TEXT), CAST(author AS TEXT)";
const DESCRIBED = "FROM sketch_descriptions CROSS JOIN sketches ON id = sketch_id";
/** @type {[string, RegExp][]} */
const MEDIA_TYPES = [
  ["image/png", /^.PNG/s],
  ["image/webp", /^RIFF/],
  ["image/svg+xml", /^\s*</],
  ["image/jpeg", /^/],
];

export class Bundle {
  #sql;

  /** @param {Sqlite} sql */
  constructor(sql) {
    this.#sql = sql;
    const names = new Set(sql.rows("SELECT name FROM sqlite_schema").flat());
    if (!names.has("sketch_settings")) throw new SketchError("this is not a sketchsql database");
    const facts = new Map(
      /** @type {[string, any][]} */ (names.has("sketch_bundle") ? sql.rows("SELECT * FROM sketch_bundle") : []),
    );
    if (!facts.size)
      throw new SketchError("this database carries no graphs: make a bundle of it with `sketchsql bundle`");
    if (facts.get("interface") !== INTERFACE) {
      throw new SketchError(
        `the bundle has interface ${facts.get("interface")}, and this package reads ${INTERFACE}: use the same version of both`,
      );
    }
    if (!TRIGGERS.every((name) => names.has(name))) throw new SketchError(`the bundle has lost its triggers: ${AGAIN}`);
    /** @type {number} The distance at which similarity reaches 0. */
    this.threshold = facts.get("threshold");
    /** @type {number} */
    this.dimensions = facts.get("dimensions");
    /** @type {number} */
    this.traceBytes = facts.get("trace bytes");
    sql.rows("PRAGMA secure_delete = ON"); // so that a removed drawing is overwritten
  }

  /** @param {string} name @returns {Uint8Array} */
  graph(name) {
    const file = this.#sql.rows("SELECT graph FROM sketch_graphs WHERE name = ?", name)[0]?.[0];
    if (!(file instanceof Uint8Array)) throw new SketchError(`the bundle has lost its graph "${name}": ${AGAIN}`);
    return file;
  }

  /** The sketches that another program has added or redrawn, if they hold ink. @returns {Generator<[Id, Point[][]]>} */
  *undescribed() {
    const lacking = "SELECT id FROM sketches WHERE id NOT IN (SELECT sketch_id FROM sketch_descriptions)";
    for (const [id] of this.#sql.rows(lacking)) {
      const ink = this.sketch(id)?.ink;
      if (ink) yield [id, ink];
    }
  }

  /** Every described sketch, in order of id, with the stored vectors and the traces end to end. */
  described() {
    const rows = this.#sql
      .rows(`SELECT id, ${NAMES} ${DESCRIBED} ORDER BY sketch_id`)
      .map(([id, label, author]) => ({ id, label, author }));
    // One value a column is many times quicker to fetch than one a row. Only text can be joined.
    const [[codes, traces, wrong]] = this.#sql.rows(
      `SELECT unhex(group_concat(hex(code), '')), unhex(group_concat(hex(trace), '')),
              max(length(code) <> ? OR length(trace) <> ?)
       FROM (SELECT code, trace ${DESCRIBED} ORDER BY sketch_id)`,
      this.dimensions,
      this.traceBytes,
    );
    if (wrong) throw new SketchError(`the bundle is damaged, since a stored vector has the wrong size: ${AGAIN}`);
    return { rows, codes: new Int8Array(codes ?? 0), traces: new Int8Array(traces ?? 0) };
  }

  /** @param {Id} id @returns {Sketch | null} */
  sketch(id) {
    const [row] = this.#sql.rows(
      `SELECT ${NAMES}, CAST(source AS TEXT), CAST(meta AS TEXT), ink, picture
       FROM sketches LEFT JOIN sketch_origins ON sketch_id = id WHERE id = ?`,
      id,
    );
    if (!row) return null;
    const [label, author, source, meta, stored, picture] = row;
    const [ink, file] = [once(() => inkOrNull(stored)), once(() => pictureFile(picture))];
    return {
      id,
      label,
      author,
      source,
      meta,
      get ink() {
        return ink();
      },
      get picture() {
        return file();
      },
    };
  }

  /** @param {(string | null)[]} row Ink, label, author, source and meta. @param {Description} description */
  insert(row, description) {
    return this.#sql.transaction(() => {
      const insert = "INSERT INTO sketches (ink, label, author, source, meta) VALUES (?, ?, ?, ?, ?) RETURNING id";
      /** @type {Id | undefined} */
      const id = this.#sql.rows(insert, ...row)[0]?.[0];
      if (id === undefined) throw new SketchError("a trigger of the bundle's own kept the sketch out");
      this.describe(id, description);
      return id;
    });
  }

  /** @param {Id} id @param {Description} description */
  describe(id, { code, trace }) {
    this.#sql.rows("INSERT INTO sketch_descriptions VALUES (?, ?, ?)", id, new Uint8Array(code), new Uint8Array(trace));
  }

  /** The triggers drop all that belongs to it. @param {Id} id */
  delete(id) {
    return this.#sql.rows("DELETE FROM sketches WHERE id = ? RETURNING id", id).length > 0;
  }
}

/** Another tool may have stored anything. @param {unknown} value */
function inkOrNull(value) {
  try {
    return value === null ? null : readInk(value);
  } catch (error) {
    if (error instanceof SketchError) return null;
    throw error;
  }
}

/** @param {unknown} bytes */
function pictureFile(bytes) {
  if (!(bytes instanceof Uint8Array)) return null;
  const start = String.fromCharCode(...bytes.subarray(0, 16));
  return new Blob([bytes.slice()], { type: MEDIA_TYPES.find(([, pattern]) => pattern.test(start))?.[0] });
}

/** @template T @param {() => T} work */
function once(work) {
  /** @type {T | undefined} */
  let result;
  return () => (result ??= work());
}
