import type { Bar, Candles } from "./candles.ts";

/** Values per bar in {@link patternFeatures}. */
export const PATTERN_SIZE = 4;

type Prices = Pick<Bar, "open" | "high" | "low" | "close">;

/**
 * Writes one bar's shape to `target` at `offset`: the upper shadow, the lower shadow and the body as shares of the
 * range, then 1 if the bar rose and 0 if not.
 *
 * @returns False for a bar with no range (high ≤ low), whose four values are 0. A trader skips such a bar.
 */
export function writePattern({ open, high, low, close }: Prices, target: Float32Array, offset = 0): boolean {
  const range = high - low;
  if (!(range > 0)) {
    target.fill(0, offset, offset + PATTERN_SIZE);
    return false;
  }
  target[offset] = (high - Math.max(open, close)) / range;
  target[offset + 1] = (Math.min(open, close) - low) / range;
  target[offset + 2] = Math.abs(close - open) / range;
  target[offset + 3] = close > open ? 1 : 0;
  return true;
}

/** Whether a bar has a shape. {@link writePattern} gives four zeros for one that has not. */
export function hasRange({ high, low }: Candles, bar: number): boolean {
  return high[bar] > low[bar];
}

/**
 * The candle network's inputs, `[bars, 4]`: the upper shadow, the lower shadow and the body as shares of the range, then 1
 * if the bar rose and 0 if not. A bar with no range gives four zeros.
 */
export function patternFeatures({ length, open, high, low, close }: Candles): Float32Array {
  const features = new Float32Array(length * PATTERN_SIZE);
  for (let bar = 0; bar < length; bar++) {
    writePattern({ open: open[bar], high: high[bar], low: low[bar], close: close[bar] }, features, bar * PATTERN_SIZE);
  }
  return features;
}
