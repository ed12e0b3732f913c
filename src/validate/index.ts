/**
 * The verdict, walk-forward tests, overfitting figures and synthetic markets.
 *
 * @module candlenet/validate
 */

export type { BarRange } from "../candles/candles.ts";
export type { Baselines, Costs, RolloverProfit } from "../verdict/context.ts";
export { circularShiftTest, permutationPValue, type ShiftTest } from "../verdict/permutation.ts";
export { judge, type Outcome, type Verdict, type VerdictOptions } from "../verdict/verdict.ts";
export {
  deflatedSharpe,
  expectedMaximum,
  probabilisticSharpe,
  type ReturnMoments,
  returnMoments,
  summariseTrials,
  type Trials,
} from "./deflated-sharpe.ts";
export { type Fold, type FoldOptions, layoutFolds } from "./folds.ts";
export { overfittingProbability } from "./overfitting.ts";
export {
  measureOverfitting,
  type Overfitting,
  type StrongTest,
  type StrongTestOptions,
  strongPermutationTest,
} from "./search-checks.ts";
export { shuffleMarket } from "./shuffle.ts";
export {
  candleShapeMarket,
  cycleMarket,
  type EdgeOptions,
  type MarketOptions,
  type RelationForm,
  randomWalk,
  relationMarket,
  type ShapeForm,
  type SyntheticMarket,
} from "./synthetic.ts";
export type { MethodOptions } from "./trainers.ts";
export { type FoldResult, type WalkForward, type WalkForwardOptions, walkForward } from "./walk-forward.ts";
