// Prints the stored sketches most like one of them, with their strokes, as one JSON object a line.
//
//     sketchsql bundle demo.db bundle.db --vec0
//     node nearest.js bundle.db 1 5

import Database from "better-sqlite3";
import * as sqliteVec from "sqlite-vec";
import { readInk } from "./ink.js";

const [path, id, k = "5"] = process.argv.slice(2);
if (!id) {
  console.error("usage: node nearest.js BUNDLE SKETCH_ID [K]");
  process.exit(2);
}

const db = new Database(path, { readonly: true });
db.defaultSafeIntegers(); // ids have 64 bits, and a JavaScript number has 53
sqliteVec.load(db);

const embedding = db.prepare("SELECT embedding FROM sketch_vec_embedding WHERE sketch_id = ?").pluck().get(BigInt(id));
if (!embedding) {
  console.error(`there is no sketch ${id}`);
  process.exit(1);
}

const nearest = db.prepare(`
  SELECT s.id, s.label, v.distance, s.ink
  FROM sketch_vec_embedding AS v JOIN sketches AS s ON s.id = v.sketch_id
  WHERE v.embedding MATCH ? AND v.k = ?
  ORDER BY v.distance`);

for (const { id, label, distance, ink } of nearest.iterate(embedding, BigInt(k))) {
  console.log(JSON.stringify({ id: String(id), label, distance, strokes: readInk(ink) }));
}
