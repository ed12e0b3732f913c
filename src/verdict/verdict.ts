import { ACTIONS, type Action, type Actions, toActionCodes } from "../backtest/actions.ts";
import { replayAll } from "../backtest/backtest.ts";
import { createMarket } from "../backtest/market.ts";
import { endOfTrade } from "../backtest/metrics.ts";
import type { Trade } from "../backtest/position.ts";
import { resolveTerms } from "../backtest/resolve.ts";
import type { Terms, TradingOptions } from "../backtest/terms.ts";
import { type Candles, hasPositivePrices } from "../candles/candles.ts";
import { requireInteger, requireNumber } from "../common/checks.ts";
import {
  type Baselines,
  baselines,
  type Costs,
  costs,
  profitInterval,
  type RolloverProfit,
  rolloverProfit,
} from "./context.ts";
import { circularShiftTest, type ShiftTest } from "./permutation.ts";
import { summarise } from "./summary.ts";

/** The first test that a result failed, in the order they are applied, or `"evidence"` if it passed them all. */
export type Outcome = "tooFewTrades" | "unprofitable" | "chance" | "rollover" | "evidence";

/** The trades that a verdict needs by default. */
export const VERDICT_TRADES = 30;

/** How strict {@link judge} is. */
export interface VerdictOptions {
  /** Fewer trades get no verdict. Default 30. */
  minTrades?: number;
  /** The largest p-value that counts. Default 0.05. */
  level?: number;
}

/** Whether a result shows an edge, with the figures to weigh it by. Plain JSON. */
export interface Verdict extends ShiftTest, Costs, Required<VerdictOptions> {
  /** There is evidence of an edge after costs, beyond what the market's drift gave. */
  evidence: boolean;
  outcome: Outcome;
  /** The verdict in plain words. */
  summary: string;
  netProfit: number;
  /** A 95% confidence interval for the net profit; `null` with fewer than 20 bars. */
  profitInterval: [low: number, high: number] | null;
  trades: number;
  /** The share of bars with a position. */
  exposure: number;
  baselines: Baselines;
  actionCounts: Record<Action, number>;
  /** The only action other than waiting that was ever taken, or `"wait"` if there was none; else `null`. */
  constantAction: Action | null;
  /** `null` for a market with no daily rollover. */
  rollover: RolloverProfit | null;
}

/**
 * Judges actions on bars that played no part in choosing them. Evidence needs enough trades, a profit after costs and
 * timing that beats its own circular shifts.
 *
 * @param terms The terms resolved from the training bars. Options are accepted too.
 * @example
 * const { evidence, pValue, summary } = judge(holdOut, actions, terms);
 */
export function judge(
  holdOut: Candles,
  actions: Actions,
  terms: Terms | TradingOptions = {},
  { minTrades = VERDICT_TRADES, level = 0.05 }: VerdictOptions = {},
): Verdict {
  requireInteger("minTrades", minTrades);
  requireNumber("level", level, 0, 1);
  const resolved = resolveTerms(holdOut, terms);
  const codes = toActionCodes(actions, holdOut.length);
  const market = createMarket(holdOut, resolved);
  const result = replayAll(market, resolved, codes);
  const { netProfit, trades, exposure } = result.metrics;
  const figures = {
    ...circularShiftTest(beyondHabit(positionsHeld(result.trades, holdOut.length)), openToOpenReturns(holdOut)),
    level,
    netProfit,
    profitInterval: profitInterval(result),
    trades,
    minTrades,
    exposure,
    ...costs(market, result),
    baselines: baselines(market, resolved, codes),
    ...countActions(codes),
    rollover: rolloverProfit(holdOut, result),
  };
  const outcome = decide(figures);
  return { evidence: outcome === "evidence", outcome, summary: summarise(outcome, figures), ...figures };
}

/** A verdict's figures, without the conclusion drawn from them. */
export type Findings = Omit<Verdict, "evidence" | "outcome" | "summary">;

function decide({ trades, minTrades, netProfit, pValue, level, rollover }: Findings): Outcome {
  if (trades < minTrades) return "tooFewTrades";
  if (netProfit <= 0) return "unprofitable";
  if (pValue > level) return "chance";
  return rollover?.concentrated && netProfit <= rollover.unpaidCost ? "rollover" : "evidence";
}

/**
 * Longs less shorts just after each open. A stopped trade counts for its whole last bar: cutting it short there would
 * let the position depend on the very return that it is tested against.
 */
function positionsHeld(trades: readonly Trade[], bars: number): Float64Array {
  const positions = new Float64Array(bars + 1);
  for (const trade of trades) {
    const side = trade.side === "long" ? 1 : -1;
    positions[trade.entryBar] += side;
    positions[endOfTrade(trade)] -= side;
  }
  for (let bar = 1; bar < bars; bar++) positions[bar] += positions[bar - 1];
  // No order can fill at the first open, and counting it would make buying and holding look like timing.
  positions[0] = positions[1];
  return positions.subarray(0, bars);
}

/**
 * Each position less the mean of those up to it. The mean of them all would depend on later prices, and tilt the test
 * in favour of slow contrarian rules.
 */
function beyondHabit(positions: Float64Array): Float64Array {
  let total = 0;
  return positions.map((position, bar) => {
    total += position;
    return position - total / (bar + 1);
  });
}

function openToOpenReturns(candles: Candles): Float64Array {
  const { open, close, length } = candles;
  const relative = hasPositivePrices(candles);
  return open.map((price, bar) => ((bar + 1 < length ? open[bar + 1] : close[bar]) - price) / (relative ? price : 1));
}

function countActions(codes: Float32Array): Pick<Verdict, "actionCounts" | "constantAction"> {
  const actionCounts = { buy: 0, sell: 0, close: 0, wait: 0 };
  for (const code of codes) actionCounts[ACTIONS[code]]++;
  const orders = ACTIONS.filter((action) => action !== "wait" && actionCounts[action] > 0);
  return { actionCounts, constantAction: orders.length > 1 ? null : (orders[0] ?? "wait") };
}
