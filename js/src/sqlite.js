// A database file in memory, on SQLite's WebAssembly build.

/** @import {Database, PreparedStatement, Sqlite3Static} from "@sqlite.org/sqlite-wasm" */
/** @import {SqlValue} from "./api.js" */
import initialize from "@sqlite.org/sqlite-wasm";
import { shown, SketchError } from "./errors.js";

const SIGNATURE = "SQLite format 3\0";
const JOURNAL_MODE = 18; // the first of two bytes in the header: 1 for a rollback journal, 2 for WAL
const ENCODING = 59; // the last of four: 1 for UTF-8

/** @type {Promise<Sqlite3Static> | null} */
let loading = null;

/** SQLite itself, loaded once. After a failure, such as a lost connection, the next call tries again. */
export function library() {
  return (loading ??= initialize().catch((error) => {
    loading = null;
    throw error;
  }));
}

export class Sqlite {
  #sqlite3;
  /** @type {Database} */
  #db;
  /** @type {Map<string, PreparedStatement>} */
  #statements = new Map();

  /** @param {Sqlite3Static} sqlite3 @param {Uint8Array} bytes They are copied. */
  constructor(sqlite3, bytes) {
    const start = new TextDecoder().decode(bytes.subarray(0, SIGNATURE.length));
    if (start !== SIGNATURE) {
      throw new SketchError(`this is no SQLite file: it ${bytes.length ? `starts with ${shown(start)}` : "is empty"}`);
    }
    if (bytes[ENCODING] > 1)
      throw new SketchError("the file's text is UTF-16; SQLite for WebAssembly reads only UTF-8");
    const { capi, wasm } = (this.#sqlite3 = sqlite3);
    const copy = wasm.allocFromTypedArray(bytes);
    wasm.heap8u().fill(1, copy + JOURNAL_MODE, copy + JOURNAL_MODE + 2); // WAL does not work in memory
    const flags = capi.SQLITE_DESERIALIZE_FREEONCLOSE | capi.SQLITE_DESERIALIZE_RESIZEABLE;
    this.#db = new sqlite3.oo1.DB();
    this.#db.checkRc(capi.sqlite3_deserialize(this.#db, "main", copy, bytes.length, bytes.length, flags));
  }

  /** The rows of one of the package's own statements. @param {string} sql @param {SqlValue[]} values @returns {any[][]} */
  rows(sql, ...values) {
    return this.#reporting(() => {
      const statement = this.#statements.get(sql) ?? this.#db.prepare(sql);
      this.#statements.set(sql, statement);
      try {
        return read(statement, values, () => statement.get([]));
      } finally {
        this.#sqlite3.capi.sqlite3_reset(statement); // `statement.reset` would throw the step's error again
        statement.reset(true);
      }
    });
  }

  /** The rows of the app's statement, as objects. @param {string} sql @param {readonly SqlValue[]} values */
  query(sql, values) {
    const { capi } = this.#sqlite3;
    return this.#reporting(() => {
      const statement = this.#db.prepare(sql);
      try {
        if (!capi.sqlite3_stmt_readonly(statement) || !statement.columnCount) {
          throw new SketchError("query only reads; change the sketches with add and remove");
        }
        return /** @type {Record<string, SqlValue>[]} */ (read(statement, values, () => statement.get({})));
      } finally {
        statement.finalize();
      }
    });
  }

  /** All or nothing. @template T @param {() => T} work */
  transaction(work) {
    return this.#reporting(() => this.#db.transaction(work));
  }

  export() {
    return this.#sqlite3.capi.sqlite3_js_db_export(this.#db);
  }

  close() {
    this.#db.close();
  }

  /** SQLite's errors become ours. @template T @param {() => T} work */
  #reporting(work) {
    try {
      return work();
    } catch (error) {
      const { SQLite3Error, capi } = this.#sqlite3;
      if (!(error instanceof SQLite3Error) || error.resultCode === capi.SQLITE_NOMEM) throw error;
      const message = error.message.replace(/^SQLITE_\w+: sqlite3 result code \d+: /, "");
      const damaged = [capi.SQLITE_CORRUPT, capi.SQLITE_NOTADB].some((code) => code === error.resultCode);
      throw new SketchError(damaged ? `the file is damaged or cut short: ${message}` : message, { cause: error });
    }
  }
}

/** @template T @param {PreparedStatement} statement @param {readonly SqlValue[]} values @param {() => T} row */
function read(statement, values, row) {
  if (values.length) statement.bind([...values]);
  const rows = [];
  while (statement.step()) rows.push(row());
  return rows;
}
