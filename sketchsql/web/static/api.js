// Asking the server to run its statements, and noticing when the database changes.

import { byId } from "./dom.js";

const WATCH_MS = 2000; // between looks at whether another tab or program has written

/** @typedef {Record<string, any>} Row Ids are strings, there and back. */
/**
 * @typedef {object} Reply
 * @property {Row[]} rows
 * @property {string} caption
 * @property {string} sql
 * @property {string} expanded The SQL with its values written in.
 * @property {Row} values
 * @property {number} [found] The number of rows, before identical drawings became the `copies` of the first.
 * @property {string} [undo] The token that takes an edit back.
 */

/** Fires "changed" when sketches or answers have been written, by anyone, and when the server is back. */
export const database = new EventTarget();

/** @type {string | null} Null while the server does not answer. */
let version = null;

/** @param {string} path @param {RequestInit} [options] */
async function request(path, options) {
  const response = await fetch(path, options).catch(() => null);
  byId("offline").hidden = response !== null;
  if (!response) {
    version = null;
    throw new Error("The server does not answer.");
  }
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.error);
  if (reply.version && reply.version !== version) {
    version = reply.version;
    database.dispatchEvent(new Event("changed"));
  }
  return reply;
}

/** @type {{name: string, readonly: boolean, limits: {rows: number, files: number, megabytes: number}}} */
export const about = await request("/api");

/** @param {string} name @param {Row} values @returns {Promise<Reply>} */
export async function run(name, values = {}) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(values) };
  return { ...(await request(`/api/${name}`, options)), values };
}

/** @param {string} purpose @param {Blob} file @param {Record<string, string>} values @returns {Promise<Row>} */
export async function upload(purpose, file, values = {}) {
  const { megabytes } = about.limits;
  if (file.size > megabytes * 2 ** 20) throw new Error(`The pad takes files of up to ${megabytes} MB.`);
  const body = await file.arrayBuffer(); // or a file that cannot be read would pass for a server that is down
  const options = { method: "POST", headers: { "Content-Type": "application/octet-stream" }, body };
  return request(`/file/${purpose}?${new URLSearchParams(values)}`, options);
}

export const lookForChanges = () => Promise.allSettled([request("/api")]);

async function watch() {
  if (!document.hidden) await lookForChanges();
  setTimeout(watch, WATCH_MS);
}

setTimeout(watch, WATCH_MS);
