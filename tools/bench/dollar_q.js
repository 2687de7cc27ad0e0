// Times the authors' $Q recognizer, from a copy of recognizers/dollar_q.js of github.com/nmagrofuoco/Gester.
// It reads {examples, tests} as JSON on standard input, and writes each test's seconds and answer.
//
//     node tools/bench/dollar_q.js PATH

import { readFile } from "node:fs/promises";
import { json } from "node:stream/consumers";

const POINTS = 32; // to which each drawing is resampled, as in the paper
const WARM_UP = 3; // passes that are not timed, so that the compiler has done its work

// That file exports nothing, borrows a constant from its neighbour, and leaves `d` a global, which would slow it.
const source = await readFile(process.argv[2], "utf8");
const [Recognizer, Point] = new Function(
  `${source}; var d; const $P_Origin = $Q_Origin; return [QDollarRecognizer, $Q_Point]`,
)();

const cloud = (strokes) => strokes.flatMap(([xs, ys], stroke) => xs.map((x, n) => new Point(x, ys[n], stroke + 1)));

const { examples, tests } = await json(process.stdin);
const recognizer = new Recognizer(POINTS);
for (const [ink, label] of examples) recognizer.AddGesture(label, cloud(ink));

function pass() {
  return tests.map(cloud).map((points) => {
    const started = performance.now();
    const [label] = recognizer.Recognize(points);
    return [(performance.now() - started) / 1000, label];
  });
}

for (let n = 0; n < WARM_UP; n++) pass();
console.log(JSON.stringify(pass()));
