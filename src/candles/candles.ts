/** Bars in columns, oldest first. Prices are bids. */
export interface Candles {
  readonly length: number;
  /** Opening times in milliseconds since 1970, strictly increasing. A time with no zone is read as UTC. */
  readonly time: Float64Array;
  readonly open: Float64Array;
  readonly high: Float64Array;
  readonly low: Float64Array;
  readonly close: Float64Array;
  /** Zeros where the source has no volume. */
  readonly volume: Float64Array;
  /** Each bar's recorded spread in points, where the source has one. */
  readonly spread?: Float64Array;
  /** Further columns by name, for custom features. */
  readonly extra?: Readonly<Record<string, Float64Array>>;
}

/** One closed bar. */
export interface Bar {
  time: number;
  open: number;
  high: number;
  low: number;
  close: number;
  volume: number;
  spread?: number;
  extra?: Readonly<Record<string, number>>;
}

/** The bars from `start` up to, but not including, `end`. The columns share memory with the source. */
export function sliceCandles(candles: Candles, start: number, end: number = candles.length): Candles {
  const cut = (column: Float64Array) => column.subarray(start, end);
  const time = cut(candles.time);
  return {
    length: time.length,
    time,
    open: cut(candles.open),
    high: cut(candles.high),
    low: cut(candles.low),
    close: cut(candles.close),
    volume: cut(candles.volume),
    ...(candles.spread && { spread: cut(candles.spread) }),
    ...(candles.extra && {
      extra: Object.fromEntries(Object.entries(candles.extra).map(([name, column]) => [name, cut(column)])),
    }),
  };
}

/** The bar at `index`, as live use would receive it. */
export function barAt(candles: Candles, index: number): Bar {
  const bar: Bar = {
    time: candles.time[index],
    open: candles.open[index],
    high: candles.high[index],
    low: candles.low[index],
    close: candles.close[index],
    volume: candles.volume[index],
  };
  if (candles.spread) bar.spread = candles.spread[index];
  if (candles.extra) {
    bar.extra = Object.fromEntries(Object.entries(candles.extra).map(([name, column]) => [name, column[index]]));
  }
  return bar;
}

/** Whether a bar's open and close lie within its low and high. */
export function isConsistent({ open, high, low, close }: Candles, bar: number): boolean {
  return high[bar] >= Math.max(open[bar], close[bar]) && low[bar] <= Math.min(open[bar], close[bar]);
}

/** The bars from `start` up to, but not including, `end`. */
export interface BarRange {
  start: number;
  end: number;
}

/** Whether moves can be taken as ratios. At or across zero only differences mean anything. */
export function hasPositivePrices({ open, high, low, close }: Candles): boolean {
  return [open, high, low, close].every((prices) => prices.every((price) => price > 0));
}
