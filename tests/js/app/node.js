import { createInterface } from "node:readline";
import { run } from "./run.js";

for await (const request of createInterface(process.stdin)) console.log(await run(request));
