// Runs the graphs that a bundle carries. All arithmetic is in them; docs/bundle.md lists their inputs and outputs.

/** @import {Point} from "./api.js" */
/** @import {Examples, Table} from "./table.js" */
import { env, InferenceSession, Tensor } from "#onnxruntime";
import { SketchError } from "./errors.js";

/** @typedef {Record<string, Tensor>} Tensors */

/** Starts on the runtime's large .wasm file, so that it need not wait for the bundle to arrive. */
export async function preload() {
  env.wasm.numThreads ||= 1; // unless the app has chosen: the graphs are too small to gain from a pool of workers
  // Only making a session starts it. This one fails, and any failure to load is met again by the first real one.
  await InferenceSession.create(new Uint8Array()).catch(() => {});
}

export class Graphs {
  #read;
  /** @type {Map<string, InferenceSession>} */
  #sessions = new Map();

  /** @param {(name: string) => Uint8Array} read Gives a graph's file. Each is loaded when it is first run. */
  constructor(read) {
    this.#read = read;
  }

  /** @param {Point[][]} ink */
  async embed(ink) {
    return (await this.#embedding(ink)).vector;
  }

  /** What recognition compares of a drawing. @param {Point[][]} ink */
  async describe(ink) {
    const { vector, path, down, dashed } = await this.#embedding(ink);
    const { trace } = await this.#run("trace", { path, down, dashed });
    return { vector, trace };
  }

  /** The same as it is stored. @param {Point[][]} ink */
  async pack(ink) {
    const { vector, trace } = await this.describe(ink);
    const { code } = await this.#run("pack", { vector });
    return { code: /** @type {Int8Array} */ (code.data), trace: /** @type {Int8Array} */ (trace.data) };
  }

  /** Stored vectors, end to end, as floats. @param {Int8Array} codes @param {number} count */
  async unpack(codes, count) {
    const { vectors } = await this.#run("unpack", { codes: matrix(codes, count) });
    return /** @type {Float32Array} */ (vectors.data);
  }

  /** @param {Tensor} vector @param {Table} table It has a row. @param {number} k @param {number} threshold */
  async nearest(vector, table, k, threshold) {
    const { rows, distances, similarities } = await this.#run("nearest", {
      vector,
      vectors: matrix(table.vectors, table.size),
      k: whole(k),
      threshold: new Tensor("float32", [threshold]),
    });
    return { rows: numbers(rows), distances: numbers(distances), similarities: numbers(similarities) };
  }

  /**
   * At least the k best labels, if there are as many, as their places in `examples.names`.
   * @param {Point[][]} ink @param {Examples} examples There is one. @param {string | null} author @param {number} k
   */
  async recognize(ink, examples, author, k) {
    const { vector, trace } = await this.describe(ink);
    const { table } = examples;
    const taught = { vectors: matrix(table.vectors, table.size), labels: new Tensor(examples.numbers) };
    const traces = matrix(table.traces, table.size);
    const own = new Tensor("bool", examples.by(author));
    const { shortlist, scores, known } = await this.#run("recognize", { vector, trace, ...taught, traces, own });
    const { ranked, chances } =
      shortlist.size < Math.min(k, examples.names.length)
        ? await this.#run("rank", { vector, ...taught, shortlist, scores, k: whole(k) })
        : { ranked: shortlist, chances: scores };
    return { known: Boolean(known.data[0]), labels: numbers(ranked), scores: numbers(chances) };
  }

  async close() {
    for (const session of this.#sessions.values()) await session.release();
  }

  /** @param {Point[][]} ink */
  #embedding(ink) {
    const lengths = Int32Array.from(ink, (stroke) => stroke.length);
    const points = new Float64Array(2 * lengths.reduce((a, b) => a + b));
    let at = 0;
    for (const stroke of ink) for (const { x, y } of stroke) [points[at++], points[at++]] = [x, y];
    return this.#run("embedding", { points: matrix(points, at / 2), lengths: new Tensor(lengths) });
  }

  /** @param {string} name @param {Tensors} inputs @returns {Promise<Tensors>} */
  async #run(name, inputs) {
    return (this.#sessions.get(name) ?? (await this.#load(name))).run(inputs);
  }

  /** @param {string} name */
  async #load(name) {
    const file = this.#read(name);
    try {
      const session = await InferenceSession.create(file, { enableCpuMemArena: false, enableMemPattern: false });
      this.#sessions.set(name, session);
      return session;
    } catch (error) {
      if (!(error instanceof Error && error.message.startsWith("Can't create a session"))) throw error;
      throw new SketchError(`the bundle's graph "${name}" is damaged: ${error.message}`, { cause: error });
    }
  }
}

/** A vector that the caller gave. @param {Float32Array} values */
export function vectorOf(values) {
  return new Tensor(values);
}

/** @param {Float32Array | Float64Array | Int8Array} values @param {number} rows */
function matrix(values, rows) {
  return new Tensor(/** @type {any} */ (values), [rows, values.length / rows]);
}

/** @param {number} value */
function whole(value) {
  return new Tensor("int64", [value]);
}

/** @param {Tensor} tensor */
function numbers(tensor) {
  return Array.from(/** @type {ArrayLike<number | bigint>} */ (tensor.data), Number);
}
