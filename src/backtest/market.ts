import type { Candles } from "../candles/candles.ts";
import { opensAtRollover } from "./rollover.ts";
import type { SpreadTerms, Terms } from "./terms.ts";

/** Bars as the broker sees them: bids, and the spread in price units. */
export interface Market extends Pick<Candles, "length" | "time" | "open" | "high" | "low" | "close"> {
  readonly spread: Float64Array;
  /** The number that trades give to the first bar. */
  firstBar: number;
}

/** What one bar's spread needs to know of the bars before it. */
export interface SpreadMemory {
  time: number | null;
  /** The last recorded spread in points, or 0. */
  points: number;
}

/** Prices the candles under the terms. A market can serve any number of brokers. */
export function createMarket(candles: Candles, terms: Terms): Market {
  return priceInto(new Float64Array(candles.length), candles, terms);
}

export function priceInto(spread: Float64Array, candles: Candles, terms: Terms): Market {
  const { length, time, open, high, low, close } = candles;
  const market = { length, time, open, high, low, close, spread, firstBar: 0 };
  fillSpreads(market, candles.spread, terms.spread, { time: null, points: 0 });
  return market;
}

/** Writes the market's spreads from the recorded ones. As in MetaTrader, the last known one stands in for a zero. */
export function fillSpreads(
  { length, time, open, spread }: Market,
  recorded: Float64Array | undefined,
  terms: SpreadTerms,
  memory: SpreadMemory,
): void {
  if (terms.kind === "fixed") {
    spread.fill(terms.price);
    return;
  }
  const { point, rate, rollover } = terms;
  let points = memory.points;
  let previousTime = memory.time ?? time[0];
  for (let bar = 0; bar < length; bar++) {
    if (recorded !== undefined && recorded[bar] > 0) points = recorded[bar];
    const price = Math.abs(open[bar]);
    spread[bar] = point !== null && points > 0 ? points * point : rate * price;
    if (rollover !== null && opensAtRollover(rollover, time[bar], previousTime)) spread[bar] += rollover.rate * price;
    previousTime = time[bar];
  }
  memory.points = points;
  memory.time = previousTime;
}
