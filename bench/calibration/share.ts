// How much of a planted rule's own hold-out profit default `evolve` earns, over 20 markets of each kind. Build first.
import { backtest } from "candlenet/backtest";
import { sliceCandles } from "candlenet/candles";
import { evolve } from "candlenet/evolve";
import { candleShapeMarket } from "candlenet/validate";
import { markdownTable } from "../tables.ts";

const MARKETS = 20;
const EDGES = [
  { strength: 0.2, bars: 5000 },
  { strength: 0.2, bars: 20_000 },
  { strength: 0.4, bars: 5000 },
];

async function shareOf(options: Parameters<typeof candleShapeMarket>[0]): Promise<string> {
  let [ours, rule] = [0, 0];
  for (let seed = 1; seed <= MARKETS; seed++) {
    const { candles, actions } = candleShapeMarket({ ...options, seed });
    const { split, training, outOfSample } = await evolve(candles, { seed });
    ours += outOfSample?.metrics.netProfit ?? 0;
    rule += backtest(sliceCandles(candles, split), actions.slice(split), training.terms).metrics.netProfit;
  }
  return `${Math.round((100 * ours) / rule)}%`;
}

const rows: string[][] = [];
for (const form of ["shadows", "reversal", "body"] as const) {
  const row: string[] = [form];
  for (const edge of EDGES) row.push(await shareOf({ ...edge, form }));
  rows.push(row);
}
console.log(
  markdownTable(["Form", ...EDGES.map(({ strength, bars }) => `${strength} deviations, ${bars} bars`)], rows),
);
