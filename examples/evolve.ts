// Evolves the candle network on the S&P 500, then loads it from its bytes and asks for its latest decision.
// npx tsx examples/evolve.ts [FILE]
import { fileURLToPath } from "node:url";
import { decide, evolve, loadTrader } from "candlenet/evolve";
import { loadCandles } from "candlenet/node";

const sample = fileURLToPath(new URL("../node_modules/vega-datasets/data/sp500-2000.csv", import.meta.url));
const candles = await loadCandles(process.argv[2] ?? sample);

const { model, inSample, outOfSample, verdict, assumptions } = await evolve(candles, {
  seed: 1,
  criterion: "sharpe",
  trading: { commissionRate: 0.0001 },
});

console.log(`In sample: ${inSample.metrics.netProfit.toFixed(2)} in ${inSample.metrics.trades} trades`);
console.log(`Hold-out:  ${outOfSample?.metrics.netProfit.toFixed(2)} in ${outOfSample?.metrics.trades} trades`);
console.log([verdict?.summary, ...assumptions].join("\n"));
console.log(`At the last close it would ${decide(loadTrader(model), candles).actions.at(-1)}.`);
