/** The working columns of one backtest. Allocating them would take a quarter of its time, so the next one reuses them. */
export interface Scratch {
  readonly codes: Float32Array;
  readonly spread: Float64Array;
  readonly orders: Int32Array;
}

/** Larger ones are not kept, so that a long backtest leaves no memory held. */
const MOST_KEPT_BYTES = 2 ** 22;

let kept = new ArrayBuffer(0);

/** The columns hold stale values, and belong to the caller only until it runs another backtest, or code that might. */
export function borrowScratch(bars: number): Scratch {
  const bytes = 16 * bars + 8;
  const buffer = bytes <= kept.byteLength ? kept : new ArrayBuffer(bytes);
  if (bytes <= MOST_KEPT_BYTES) kept = buffer;
  return {
    spread: new Float64Array(buffer, 0, bars),
    codes: new Float32Array(buffer, 8 * bars, bars),
    orders: new Int32Array(buffer, 12 * bars, bars + 2),
  };
}
