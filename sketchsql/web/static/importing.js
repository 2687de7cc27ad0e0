// Importing files that were dropped or chosen. Nothing is stored until the dialog's Import is pressed.

import { about, lookForChanges, upload } from "./api.js";
import { byId, counted, enable, field, html, sketches, typed } from "./dom.js";
import { cause, keepSaying, say } from "./messages.js";
import { action, undoButton } from "./tasks.js";

/** @typedef {{path: string, file: File}} Upload Its path starts at the folder that was dropped, if one was. */

const FAULTS_SHOWN = 20;
const UNLABELLED = /\.(svgz?|png|jpe?g|webp)$/i; // these formats hold no label

const dialog = typed("import", HTMLDialogElement);
const labelFrom = typed("label-from", HTMLSelectElement);
/** @type {Upload[]} Those still to be sent. Closing the dialog empties it, which stops the import. */
let waiting = [];

/** @param {Upload[]} uploads */
export function offerImport(uploads) {
  if (about.readonly) throw new Error("The database is open read-only.");
  if (!uploads.length) throw new Error("There are no files in that.");
  if (uploads.length > about.limits.files) {
    throw new Error(`The pad imports up to ${counted(about.limits.files, "file")} at once. Use sketchsql import.`);
  }
  waiting = uploads.toSorted((a, b) => a.path.localeCompare(b.path, "en", { numeric: true }));
  byId("import-title").textContent = `Import ${uploads.length > 1 ? counted(uploads.length, "file") : uploads[0].path}`;
  const pictures = uploads.filter(({ path }) => UNLABELLED.test(path));
  labelFrom.value = 2 * pictures.length > uploads.length ? "file" : "";
  typed("from-folder", HTMLOptionElement).disabled = !uploads.every(({ path }) => path.includes("/"));
  report("", []);
  enable(byId("start-import"), true);
  dialog.showModal();
}

/** @param {string} status @param {string[]} faults */
function report(status, faults) {
  const more = faults.length > FAULTS_SHOWN ? [`and ${faults.length - FAULTS_SHOWN} more`] : [];
  byId("import-status").textContent = status;
  byId("import-faults").replaceChildren(
    ...[...faults.slice(0, FAULTS_SHOWN), ...more].map((fault) => html("li", {}, fault)),
  );
}

async function importAll() {
  const [uploads, files] = [waiting, waiting.length];
  const options = { label_from: labelFrom.value, author: field("import-author").value.trim(), undo: "" };
  /** @type {string[]} */
  const faults = [];
  let [added, unchanged] = [0, 0];
  enable(byId("start-import"), false);
  for (let next; (next = uploads.shift());) {
    report(`Reading file ${files - uploads.length} of ${files}. Close stops here.`, faults);
    try {
      const summary = await upload("import", next.file, { name: next.path, ...options });
      options.undo = summary.undo;
      added += summary.added;
      unchanged += summary.unchanged;
      faults.push(...summary.errors.map((/** @type {string} */ error) => `${next.path}: ${error}`));
    } catch (error) {
      faults.push(`${next.path}: ${cause(error)}`);
    }
  }
  await lookForChanges();
  const outcome = `Added ${sketches(added)}.${unchanged ? ` Already stored: ${sketches(unchanged)}.` : ""}`;
  if (dialog.open && uploads === waiting) {
    report(outcome, faults);
    if (added) dialog.addEventListener("close", () => keepSaying(outcome, undoButton(options)), { once: true });
  } else if (added) keepSaying(`The import has stopped. ${outcome}`, undoButton(options));
  else say(`The import has stopped. ${outcome}`);
}

/** @param {Iterable<File>} files @returns {Upload[]} */
export const named = (files) => [...files].map((file) => ({ path: file.name, file }));

byId("import-form").addEventListener("submit", action(importAll));
byId("close-import").addEventListener("click", () => dialog.close());
dialog.addEventListener("close", () => (waiting.length = 0));
