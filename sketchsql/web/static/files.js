// Files that are dropped, pasted, chosen or photographed: as the query, or to be imported.

import { about, upload } from "./api.js";
import { byId, field, isElsewhere } from "./dom.js";
import { named, offerImport } from "./importing.js";
import { putOnPad } from "./pad.js";
import { waitFor } from "./tasks.js";

/** @import { Upload } from "./importing.js" */

const zones = byId("drop");

/** @param {Blob} file */
const searchWith = async (file) => putOnPad((await upload("ink", file)).json);

/**
 * The files in what was dropped, but for hidden ones. It stops once there are too many.
 * @param {FileSystemEntry[]} entries
 */
async function filesIn(entries) {
  /** @type {Upload[]} */
  const uploads = [];
  for (const entry of entries) {
    if (uploads.length > about.limits.files) break;
    if (entry.name.startsWith(".")) continue;
    if (entry.isFile) {
      const file = await new Promise((...settle) => /** @type {FileSystemFileEntry} */ (entry).file(...settle));
      uploads.push({ path: entry.fullPath.slice(1), file });
    } else {
      const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
      for (let more; (more = await new Promise((...settle) => reader.readEntries(...settle))).length;) {
        entries.push(...more);
      }
    }
  }
  return uploads;
}

/** One file is the query, unless it fell on Import. @param {DataTransfer} dropped @param {boolean} onImport */
async function take({ items, files }, onImport) {
  const entries = [...items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (entries.some((entry) => entry.isDirectory)) offerImport(await filesIn(entries));
  else if (onImport || files.length !== 1) offerImport(named(files));
  else await searchWith(files[0]);
}

/** @param {string} name @param {(files: File[]) => Promise<void>} use */
function chooser(name, use) {
  const input = field(`${name}-files`);
  byId(name).addEventListener("click", () => input.click());
  input.addEventListener("change", () => {
    const files = [...(input.files ?? [])];
    input.value = ""; // so that the same file can be chosen again
    if (files.length) waitFor(byId(name), () => use(files));
  });
}

/** @param {DragEvent} event */
const hasFiles = (event) => event.dataTransfer?.types.includes("Files");

document.addEventListener("dragover", (event) => {
  if (!hasFiles(event)) return;
  event.preventDefault(); // or the browser leaves the page for the file
  zones.hidden = document.querySelector("dialog[open]") !== null;
  for (const zone of zones.children) zone.classList.toggle("under", zone === event.target);
});
zones.addEventListener("dragleave", (event) => (zones.hidden = !event.relatedTarget));
document.addEventListener("drop", (event) => {
  const dropped = event.dataTransfer;
  if (!dropped || !hasFiles(event)) return;
  event.preventDefault();
  zones.hidden = true;
  if (document.querySelector("dialog[open]")) return;
  waitFor(byId("choose-query"), () => take(dropped, event.target === byId("drop-import")));
});
document.addEventListener("paste", (event) => {
  const [file] = event.clipboardData?.files ?? [];
  const text = event.clipboardData?.getData("text/plain"); // SVG, or what a drawing program copies
  const query = file ?? (text && !isElsewhere(event) ? new Blob([text]) : null);
  if (!query || document.querySelector("dialog[open]")) return;
  event.preventDefault();
  waitFor(byId("choose-query"), () => searchWith(query));
});
chooser("choose-query", ([file]) => searchWith(file));
chooser("choose-import", async (files) => offerImport(named(files)));
