export { type Bar, barAt, type Candles, sliceCandles } from "./candles.ts";
export { hasRange, PATTERN_SIZE, patternFeatures, writePattern } from "./patterns.ts";
export { inferPoint } from "./point.ts";
export { CandleError, type ColumnRole, type DateOrder, type DecimalMark, type ReadOptions } from "./reading/options.ts";
export { type CandleSource, LARGEST_FILE, parseCandles, readCandles, toCandles } from "./reading/parse.ts";
export type { Dialect, Reading } from "./reading/read-table.ts";
export type { Tally } from "./tally.ts";
export { inferTimeframe, parseTimeframe, timeframeName } from "./timeframe.ts";
