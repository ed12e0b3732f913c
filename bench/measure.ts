// Times one contestant on one problem, in a process of its own: `node measure.ts ADAPTER SECONDS SETTING < problem`.
import { text } from "node:stream/consumers";
import { type Measurement, measure } from "./measurement.ts";
import { type Adapter, decodeProblem } from "./problem.ts";

const [adapter, seconds, setting] = process.argv.slice(2);
const { prepare }: { prepare: Adapter } = await import(`./${adapter}`);
const measurements: Measurement[] = [];
for (const call of await prepare(decodeProblem(await text(process.stdin)), setting)) {
  measurements.push(await measure(call, Number(seconds)));
}
console.log(JSON.stringify(measurements));
