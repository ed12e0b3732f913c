// Times a walk-forward test and the strong permutation test, at their defaults, on one thread and on every core.
// `tsx bench/jobs/walkforward.ts FILE` takes real candles in place of synthetic ones. Build first.
import { availableParallelism } from "node:os";
import { configure } from "candlenet";
import { loadCandles } from "candlenet/node";
import { randomWalk, strongPermutationTest, walkForward } from "candlenet/validate";
import { figure, markdownTable } from "../tables.ts";
import { timeOf } from "../timing.ts";

const candles = process.argv[2] ? await loadCandles(process.argv[2]) : randomWalk({ bars: 12_000 }).candles;
const rows: string[][] = [];
for (const threads of new Set([availableParallelism(), 1])) {
  configure({ threads });
  const times = [await timeOf(() => walkForward(candles)), await timeOf(() => strongPermutationTest(candles))];
  rows.push([`${threads}`, ...times.map((milliseconds) => figure(milliseconds / 1000))]);
}
console.log(
  markdownTable([`Threads, on ${candles.length} bars`, "Six folds, seconds", "99 permutations, seconds"], rows),
);
