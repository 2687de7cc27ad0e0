// Names a drawing, and lists the sketches most like it.
//
//     sketchsql bundle demo.db bundle.db
//     node examples/node/search.js bundle.db demo.json

import { readFile } from "node:fs/promises";
import { open } from "sketchsql";

const [bundle, drawing] = process.argv.slice(2);
if (!drawing) {
  console.error("usage: node search.js BUNDLE STROKES.json");
  process.exit(2);
}

const db = await open(readFile(bundle));
const ink = await readFile(drawing, "utf8");

console.log((await db.recognize(ink)) ?? "like nothing taught");
console.table(await db.search(ink, 5), ["id", "label", "similarity"]);
