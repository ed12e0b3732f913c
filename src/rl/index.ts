/**
 * The reinforcement-learning agent and its trading environment.
 *
 * @module candlenet/rl
 */

export { FQF, type FQFOptions } from "../layers/fqf.ts";
export type { AgentRule } from "../trader/agent-rule.ts";
export type { ObservationLayout } from "../trader/observation.ts";
export type { AgentProfile } from "../trader/profile.ts";
export { backtestTrader, decide, loadTrader } from "../trader/trader.ts";
export { Agent, type AgentOptions, type NetworkOptions } from "./agent.ts";
export type { Curiosity } from "./curiosity.ts";
export type { Environment, Observation, StepResult } from "./environment.ts";
export { type GreedyPolicy, greedyPolicy, meanReturn } from "./evaluation.ts";
export type { LearnOptions, Progress } from "./learn.ts";
export { quantileHuber, wassersteinGradient } from "./losses.ts";
export type { AgentSettings, CuriositySettings, LearningOptions, Ramp, SlidingWindow } from "./settings.ts";
export type { Design } from "./trading/design.ts";
export { TradingEnvironment, type TradingEnvironmentOptions, type TradingSnapshot } from "./trading/environment.ts";
export type { PresetName } from "./trading/presets.ts";
export type { Evaluation } from "./trading/run.ts";
export type { Finding } from "./trading/survey.ts";
export { type AgentTraining, type TrainingProgress, type TrainOptions, train } from "./trading/train.ts";
