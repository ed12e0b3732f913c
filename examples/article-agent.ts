// Trains the original's network on ten months of bars, and shows how it does in the four months that follow.
// npx tsx examples/article-agent.ts [EURUSD_H1.csv] [FIRST_DAY]
import { fileURLToPath } from "node:url";
import { sliceCandles } from "candlenet/candles";
import { loadCandles } from "candlenet/node";
import { train } from "candlenet/rl";

const sample = fileURLToPath(new URL("../node_modules/vega-datasets/data/sp500-2000.csv", import.meta.url));
const [path = sample, firstDay = path === sample ? "2018-01-01" : "2022-01-01"] = process.argv.slice(2);
const all = await loadCandles(path);

const [start, split, end] = [0, 10, 14].map((months) => {
  const date = new Date(firstDay);
  date.setUTCMonth(date.getUTCMonth() + months);
  return all.time.findIndex((time) => time >= date.getTime());
});
if (end < 0 || start === split) throw new Error(`The file must hold the 14 months from ${firstDay}`);

let looks = 0;
const { inSample, outOfSample, verdict, assumptions } = await train(sliceCandles(all, start, end), {
  preset: "article",
  holdout: (end - split) / (end - start),
  // As in the original, it learns from all ten months, and its last weights are kept.
  validation: 0,
  onProgress({ steps, total, history }) {
    if (history.length > looks) console.error(`${steps} of ${total} steps`);
    looks = history.length;
  },
});

for (const [name, side] of Object.entries({ "Ten months, fitted": inSample, "Four months, unseen": outOfSample })) {
  if (!side) continue;
  const { netProfit, trades, profitFactor, recoveryFactor } = side.metrics;
  const factors = `profit factor ${profitFactor?.toFixed(2)}, recovery factor ${recoveryFactor?.toFixed(2)}`;
  console.log(`${name}: ${netProfit.toFixed(0)} in ${trades} trades, ${factors}`);
}
console.log("The original reports a profit factor of 1.31 and a recovery factor of 2.85, both on its training bars.");
console.log([verdict?.summary, ...assumptions].join("\n"));
