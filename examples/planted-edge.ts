// A control experiment: the search should find an edge that was planted, and none in a random walk.
// npx tsx examples/planted-edge.ts
import { backtest } from "candlenet/backtest";
import { sliceCandles } from "candlenet/candles";
import { evolve } from "candlenet/evolve";
import { candleShapeMarket, randomWalk } from "candlenet/validate";

const markets = { "Planted edge": candleShapeMarket({ strength: 0.3 }), "Random walk": randomWalk() };

for (const [name, { candles, actions }] of Object.entries(markets)) {
  const { split, training, inSample, verdict } = await evolve(candles);
  const rule = backtest(sliceCandles(candles, split), actions.slice(split), training.terms);
  console.log(`${name}: the network made ${inSample.metrics.netProfit.toFixed(0)} in sample.`);
  console.log(`Knowing the market's rule makes ${rule.metrics.netProfit.toFixed(0)} on the hold-out.`);
  console.log(`${verdict?.summary}\n`);
}
