// What an app in TypeScript may write, and what it may not.

import { fromPoints, open, SketchError, type Id, type Match } from "sketchsql";

const db = await open(fetch("symbols.db"));
const matches: Match[] = await db.search([[new Float32Array(2), [0, 1]]], 3, { within: new Set([1, 2n]) });
const label: string | null = await db.recognize(matches[0].ink ?? "[]", { author: "ann" });
const id: Id = await db.add(fromPoints([[[0, 0]]]), label, { meta: { page: 1 } });
console.log(await db.remove(id), new Blob([await db.export()]), new SketchError("why").message);

// @ts-expect-error There may be no label.
(await db.recognize([[{ x: 0, y: 0 }]])).length;
// @ts-expect-error Ink is a list of strokes, even if it has one.
await db.candidates([{ x: 0, y: 0 }], { k: 2 });
