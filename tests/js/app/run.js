// Runs a test's lines of JavaScript, with the package's exports and the test's values as variables.

import * as sketchsql from "sketchsql";

const AsyncFunction = (async () => {}).constructor;

/** JSON in and out. Bytes travel as {base64}, a bigint as {bigint}, and an exception as {error}. */
export async function run(request) {
  const { code, values } = JSON.parse(request, (_, value) => {
    if (value?.base64 !== undefined) return Uint8Array.from(atob(value.base64), (letter) => letter.charCodeAt(0));
    return value?.bigint ? BigInt(value.bigint) : value;
  });
  const variables = { ...sketchsql, ...values };
  try {
    const result = await new AsyncFunction(...Object.keys(variables), code)(...Object.values(variables));
    return JSON.stringify({ result }, encode);
  } catch (error) {
    return JSON.stringify({ error: error instanceof sketchsql.SketchError ? error.message : null, stack: error.stack });
  }
}

function encode(_, value) {
  if (value instanceof Uint8Array)
    return { base64: btoa(Array.from(value, (byte) => String.fromCharCode(byte)).join("")) };
  if (value instanceof Float32Array) return [...value];
  return typeof value === "bigint" ? { bigint: `${value}` } : value;
}
