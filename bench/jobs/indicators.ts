// Times the indicators and the default features on a million synthetic bars. Build first.
import { atr, cci, computeFeatures, defaultRecipe, ema, indicatorValues, macd, rsi, sma } from "candlenet/candles";
import { randomWalk } from "candlenet/validate";
import { figure, markdownTable } from "../tables.ts";
import { medianTime } from "../timing.ts";

const { candles } = randomWalk({ bars: 1_000_000 });
const indicators = { RSI: rsi, CCI: cci, ATR: atr, MACD: macd, SMA: sma, EMA: ema };
const times: Record<string, number> = {};
for (const [name, create] of Object.entries(indicators)) {
  times[name] = await medianTime(() => indicatorValues(candles, create()), 0.5);
}
times["Default recipe"] = await medianTime(() => computeFeatures(candles, defaultRecipe));
console.log(markdownTable(["A million bars", ...Object.keys(times)], [["ms", ...Object.values(times).map(figure)]]));
