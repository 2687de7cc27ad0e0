/** One point of a stroke, with y down. `t` is in milliseconds. */
export interface Point {
  x: number;
  y: number;
  t?: number;
  pressure?: number;
}

/** `[xs, ys]`, `[xs, ys, ts]`, or a list of points. */
export type Stroke = readonly ArrayLike<number>[] | readonly Readonly<Point>[];

/** One drawing: its strokes, those as JSON text, or a value of the `ink` column. */
export type Ink = readonly Stroke[] | string | Uint8Array;

/** A sketch's id. It is a bigint only where a number cannot hold it exactly. */
export type Id = number | bigint;

export type SqlValue = string | number | bigint | Uint8Array | null;

/** A row of `sketches`. */
export interface Sketch {
  id: Id;
  label: string | null;
  author: string | null;
  source: string | null;
  /** JSON text. */
  meta: string | null;
  /** Null if the bundle was made with `--no-ink`. It is decoded when it is first read. */
  readonly ink: Point[][] | null;
  /** How traced art looks, as an SVG, PNG, JPEG or WebP file. Null for drawn ink. */
  readonly picture: Blob | null;
}

/** One result of a search. */
export interface Match extends Sketch {
  rank: number;
  distance: number;
  /** From 1, for the same drawing, down to 0. */
  similarity: number;
}

/** One label that a drawing may have. */
export interface Candidate {
  label: string;
  rank: number;
  /** Its probability. What all scores lack of 1 is that of no taught label. */
  score: number;
}

export interface SearchOptions {
  /** How many results, at most. Null gives all. */
  k?: number | null;
  /** Only the sketches with these ids count. */
  within?: Iterable<Id> | null;
}

export interface RecognizeOptions {
  /** Who is drawing. Their own examples count for more. */
  author?: string | null;
  /** Only the sketches with these ids teach. */
  within?: Iterable<Id> | null;
}

export interface CandidateOptions extends SearchOptions, RecognizeOptions {}

export interface AddOptions {
  /** With one, the sketch teaches the recognizer. */
  label?: string | null;
  author?: string | null;
  source?: string | null;
  /** It is stored as JSON. */
  meta?: object | null;
}

/** An open bundle, held in memory. Calls are answered in the order in which they were made. */
export interface Database {
  /** The k sketches most like a drawing or a vector from `embed`, best first. k is 10 by default. */
  search(ink: Ink | Float32Array, k?: number | null, options?: SearchOptions): Promise<Match[]>;
  search(ink: Ink | Float32Array, options: SearchOptions): Promise<Match[]>;
  /** The best label, or null if the drawing is like nothing taught. */
  recognize(ink: Ink, options?: RecognizeOptions): Promise<string | null>;
  /** The k likeliest labels, best first. k is 5 by default. */
  candidates(ink: Ink, k?: number | null, options?: CandidateOptions): Promise<Candidate[]>;
  candidates(ink: Ink, options: CandidateOptions): Promise<Candidate[]>;
  /** The drawing's shape, as a vector of length 1. */
  embed(ink: Ink): Promise<Float32Array>;
  /** Stores a sketch, and gives its id. The very next call knows it. */
  add(ink: Ink, label?: string | null, options?: AddOptions): Promise<Id>;
  add(ink: Ink, options: AddOptions): Promise<Id>;
  /** Deletes a sketch, and forgets what it taught. False if there was none. */
  remove(id: Id): Promise<boolean>;
  /** One sketch, or null if there is none. */
  get(id: Id): Promise<Sketch | null>;
  /** The rows of an SQL statement that only reads. sketchsql's SQL functions are not there. */
  query(sql: string, values?: readonly SqlValue[]): Promise<Record<string, SqlValue>[]>;
  /** The bundle as it is now: a file for `open`, for Python, or for any SQLite tool. */
  export(): Promise<Uint8Array<ArrayBuffer>>;
  /** Frees its memory, which the garbage collector cannot do. */
  close(): Promise<void>;
}

/** The bytes of a bundle, or something that gives them, such as the result of `fetch`. */
export type Source = ArrayBuffer | ArrayBufferView | Blob | Response;

/** Opens a copy of a file made by `sketchsql bundle`. */
export function open(source: Source | PromiseLike<Source>): Promise<Database>;

/** Ink from strokes that are each a list of `[x, y]`, `[x, y, t]` or `[x, y, t, pressure]`. */
export function fromPoints(strokes: readonly (readonly ArrayLike<number>[])[]): Point[][];

/** Any ink as checked strokes of points. It also decodes a value of the `ink` column. */
export function readInk(ink: Ink): Point[][];

/** Bad ink, a bad argument, or a file that cannot be used. The message names the cause. */
export class SketchError extends Error {}
