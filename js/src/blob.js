// Reads the ink blob, which docs/file-format.md specifies.

import { unzlibSync } from "fflate";
import { SketchError } from "./errors.js";
import { MAX_POINTS, MAX_STROKES } from "./limits.js";

const MAGIC = [0x53, 0x4b, 0xff, 0x7f];
const VERSION = 1;
const HEADER = 15; // bytes: magic, version, width, channels, strokes, points
const SCALE = 18; // bytes for each channel: exponent, unit, first value
const BITS = { x: 0, y: 0, t: 1, pressure: 2 }; // each marks the strokes that have its channel

/** @param {Uint8Array} bytes */
export function isBlob(bytes) {
  return MAGIC.every((byte, n) => bytes[n] === byte);
}

/** Each stroke as `{x: [...], y: [...]}`, with `t` and `pressure` where they were recorded. @param {Uint8Array} blob */
export function decodeBlob(blob) {
  const { width, channelCount, strokeCount, pointCount } = header(blob);
  const body = inflated(blob.subarray(HEADER), width * (strokeCount + 4 * pointCount) + 4 * SCALE);
  const count = (body.length - channelCount * SCALE) / width;
  if (!(count >= strokeCount)) throw damaged("it is cut short");
  const next = integers(body.subarray(channelCount * SCALE), width);

  const heads = Array.from({ length: strokeCount }, () => Number(next())); // 4 × points + the channels' bits
  /** @param {number} bit The points in each stroke that have this channel. */
  const lengths = (bit) => heads.map((head) => (!bit || head & bit ? Math.floor(head / 4) : 0));
  const stored = Object.entries(BITS).filter(([, bit]) => sum(lengths(bit)));
  const steps = sum(stored.map(([, bit]) => sum(lengths(bit)) - 1));
  if (sum(lengths(0)) !== pointCount || stored.length !== channelCount || strokeCount + steps !== count) {
    throw damaged("its strokes do not add up");
  }
  const strokes = heads.map(() => /** @type {Record<string, number[]>} */ ({}));
  stored.forEach(([name, bit], channel) => {
    const value = values(view(body.subarray(channel * SCALE)), next);
    lengths(bit).forEach((length, n) => length && (strokes[n][name] = Array.from({ length }, value)));
  });
  return strokes;
}

/** @param {Uint8Array} blob */
function header(blob) {
  if (blob.length < HEADER) throw damaged("it is cut short");
  const [version, width, channelCount] = blob.subarray(MAGIC.length, HEADER);
  if (version !== VERSION) throw new SketchError(`the ink blob is version ${version}; this package reads ${VERSION}`);
  const [strokeCount, pointCount] = [7, 11].map((at) => view(blob).getUint32(at, true));
  if (!(strokeCount <= MAX_STROKES && pointCount <= MAX_POINTS && width > 0 && width <= 8)) {
    throw damaged("its header is out of range");
  }
  return { width, channelCount, strokeCount, pointCount };
}

/** @param {Uint8Array} packed @param {number} most Bytes. */
function inflated(packed, most) {
  const out = new Uint8Array(most);
  try {
    return unzlibSync(packed, { out });
  } catch (error) {
    throw damaged(/** @type {Error} */ (error).message);
  }
}

/** Gives each integer in turn. All their lowest bytes come first. @param {Uint8Array} planes @param {number} width */
function integers(planes, width) {
  const count = planes.length / width;
  let at = 0;
  return () => {
    let value = 0n;
    for (let plane = width - 1; plane >= 0; plane--) value = (value << 8n) | BigInt(planes[plane * count + at]);
    at++;
    return value;
  };
}

/** Gives each value of a channel in turn. @param {DataView} scale @param {() => bigint} next */
function values(scale, next) {
  const [exponent, unit] = [scale.getInt16(0, true), scale.getBigInt64(2, true)];
  const power = Number(`1e${Math.abs(exponent)}`);
  let whole = scale.getBigInt64(10, true);
  let started = false;
  return () => {
    const step = started ? next() : 0n; // its sign is in the lowest bit
    whole += unit * ((step >> 1n) ^ -(step & 1n));
    started = true;
    return exponent < 0 ? Number(whole) / power : Number(whole) * power;
  };
}

/** @param {Uint8Array} bytes */
const view = (bytes) => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

/** @param {number[]} numbers */
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

/** @param {string} why */
const damaged = (why) => new SketchError(`the ink blob is damaged: ${why}`);
