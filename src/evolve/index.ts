/**
 * The genetic optimiser and the candle network.
 *
 * @module candlenet/evolve
 */

export type { Assessment, HoldoutOptions, SideResult } from "../trader/holdout.ts";
export type { CandleProfile, TraderProfile, TrainingRecord } from "../trader/profile.ts";
export { candleNetwork } from "../trader/rule.ts";
export {
  backtestTrader,
  type DecisionOptions,
  type Decisions,
  decide,
  loadTrader,
  type Trader,
  type TraderTest,
  type TraderTestOptions,
} from "../trader/trader.ts";
export { type Evolution, type EvolveOptions, evolve, trialReturns } from "./evolve.ts";
export { type Fitness, type FitnessModule, optimize } from "./optimize.ts";
export type { GeneOptions, Member } from "./population.ts";
export { DEFAULT_PASSES, type Progress, type SearchOptions, type SearchResult } from "./search.ts";
