import { requireInteger } from "../common/checks.ts";
import type { Candles } from "./candles.ts";
import { DAY, inferTimeframe, MONTH, parseTimeframe, timeframeName, WEEK } from "./timeframe.ts";

/** Weeks start on Sunday, as in MetaTrader. */
const FIRST_SUNDAY = 3 * DAY;

/**
 * Joins bars into a longer timeframe, given by name (`"H4"`) or in milliseconds. Periods follow UTC and the calendar,
 * and those with no bars are left out; the first and last may be partial. Volume is summed, the spread is the lowest
 * as in MetaTrader, and an extra column keeps its last value.
 */
export function resample(candles: Candles, timeframe: string | number): Candles {
  const period = typeof timeframe === "string" ? parseTimeframe(timeframe) : requireInteger("timeframe", timeframe);
  if (candles.length > 1) requireDivisible(period, inferTimeframe(candles));
  const periodStarts = candles.time.map((time) => startOfPeriod(time, period));
  const firstBars: number[] = [];
  periodStarts.forEach((start, bar) => {
    if (start !== periodStarts[bar - 1]) firstBars.push(bar);
  });
  const join = (column: Float64Array, combine: (sofar: number, value: number) => number) =>
    Float64Array.from(firstBars, (first, index) => {
      const end = firstBars[index + 1] ?? candles.length;
      let value = column[first];
      for (let bar = first + 1; bar < end; bar++) value = combine(value, column[bar]);
      return value;
    });
  const first = (column: Float64Array) => join(column, (sofar) => sofar);
  const last = (column: Float64Array) => join(column, (_, value) => value);
  const { spread, extra } = candles;
  return {
    length: firstBars.length,
    time: first(periodStarts),
    open: first(candles.open),
    high: join(candles.high, Math.max),
    low: join(candles.low, Math.min),
    close: last(candles.close),
    volume: join(candles.volume, (sofar, value) => sofar + value),
    ...(spread && { spread: join(spread, Math.min) }),
    ...(extra && { extra: Object.fromEntries(Object.entries(extra).map(([name, column]) => [name, last(column)])) }),
  };
}

/** A bar that straddled two periods would carry later prices into the earlier one. */
function requireDivisible(period: number, source: number): void {
  const isCalendar = period % MONTH === 0 && source % MONTH !== 0;
  if ((isCalendar ? DAY : period) % source === 0) return;
  const [from, to] = [source, period].map(timeframeName);
  throw new RangeError(`${from} bars cannot be resampled to ${to}, which is not a whole number of them`);
}

function startOfPeriod(time: number, period: number): number {
  if (period % MONTH === 0) {
    const date = new Date(time);
    const months = period / MONTH;
    const sinceEpoch = (date.getUTCFullYear() - 1970) * 12 + date.getUTCMonth();
    return Date.UTC(1970, Math.floor(sinceEpoch / months) * months);
  }
  const origin = period % WEEK === 0 ? FIRST_SUNDAY : 0;
  return Math.floor((time - origin) / period) * period + origin;
}
