export { type Bar, barAt, type Candles, sliceCandles } from "./candles.ts";
export { hasRange, PATTERN_SIZE, patternFeatures, writePattern } from "./patterns.ts";
export { inferPoint } from "./point.ts";
export { inferTimeframe, parseTimeframe, timeframeName } from "./timeframe.ts";
