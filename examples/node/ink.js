// Reads the ink column of `sketches`. docs/file-format.md specifies the blob.

import { inflateSync } from "node:zlib";

const MAGIC = Buffer.from([0x53, 0x4b, 0xff, 0x7f]);
const HEADER = 15; // bytes: magic, version, width, channels, strokes, points
const SCALE = 18; // bytes for each channel: exponent, unit, first value
const CHANNELS = [["x", 0], ["y", 0], ["t", 1], ["pressure", 2]]; // with the bit that marks the strokes that have it

/** Strokes as `{x: [...], y: [...]}`, with `t` and `pressure` where they were recorded. */
export function readInk(value) {
  const isBlob = Buffer.isBuffer(value) && value.subarray(0, 4).equals(MAGIC);
  return isBlob ? fromBlob(value) : JSON.parse(value).map(fromJson);
}

function fromJson(stroke) {
  const channels = CHANNELS.map(([name], n) => [name, Array.isArray(stroke[0]) ? stroke[n] : stroke.map((p) => p[name])]);
  return Object.fromEntries(channels.filter(([, values]) => values?.[0] != null));
}

function fromBlob(blob) {
  const [version, width, channels] = blob.subarray(4, 7);
  if (version !== 1) throw new Error(`cannot read an ink blob of version ${version}`);
  const [strokeCount, pointCount] = [blob.readUInt32LE(7), blob.readUInt32LE(11)];
  const body = inflateSync(blob.subarray(HEADER), { maxOutputLength: width * (strokeCount + 4 * pointCount) + 4 * SCALE });
  const next = integers(body.subarray(channels * SCALE), width);

  const heads = Array.from({ length: strokeCount }, () => Number(next())); // 4 × points + the channels' bits
  const strokes = heads.map(() => ({}));
  const stored = CHANNELS.filter(([, bit]) => !bit || heads.some((head) => head & bit));
  stored.forEach(([name, bit], channel) => {
    const exponent = body.readInt16LE(channel * SCALE);
    const power = Number(`1e${Math.abs(exponent)}`);
    const unit = body.readBigInt64LE(channel * SCALE + 2);
    let value = null;
    const point = () => {
      value = value === null ? body.readBigInt64LE(channel * SCALE + 10) : value + unit * unzigzag(next());
      return exponent < 0 ? Number(value) / power : Number(value) * power;
    };
    heads.forEach((head, n) => {
      if (!bit || head & bit) strokes[n][name] = Array.from({ length: head >> 2 }, point);
    });
  });
  return strokes;
}

/** The integers' lowest bytes come first, then all their second bytes, and so on. */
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

const unzigzag = (value) => (value >> 1n) ^ -(value & 1n);
