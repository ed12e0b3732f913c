/**
 * A trained model deciding bar by bar.
 *
 * @module candlenet/live
 */

export type { LiveBar } from "./bar.ts";
export type { Decision } from "./decision.ts";
export type { TraderSnapshot } from "./snapshot.ts";
export { createTrader, type LiveOptions, type LiveTrader } from "./trader.ts";
