import { type Bar, barAt, type Candles } from "../candles/candles.ts";
import { show } from "../common/checks.ts";
import { type Action, type Actions, actionCode, requireActionPerBar, WAIT } from "./actions.ts";
import { type Account, Broker } from "./broker.ts";
import { DealLog } from "./deals.ts";
import { createMarket, type Market } from "./market.ts";
import { type Metrics, runMetrics } from "./metrics.ts";
import type { Trade } from "./position.ts";
import { resolveTerms } from "./resolve.ts";
import type { Terms, TradingOptions } from "./terms.ts";

/** Decides bar by bar. It is shown closed bars only, so it cannot look ahead. */
export interface Strategy {
  /** Called at each bar's close. The action is filled at the next open. */
  next(bar: Bar, account: Account, index: number): Action;
}

/** The outcome of {@link backtest}. */
export interface BacktestResult {
  /** In the order in which they closed. */
  trades: Trade[];
  /** Equity at each bar's close. The last value is the final balance. */
  equity: Float64Array;
  metrics: Metrics;
  /** The conditions that were applied; `describeTerms` puts them in words. */
  terms: Terms;
}

/**
 * Trades the candles. `actions[t]` is decided at bar t's close and filled at the next open, and whatever is open at
 * the end is closed at the last price.
 *
 * @param options Options, whose defaults come from these candles, or terms resolved from earlier ones.
 * @example
 * const { trades, metrics } = backtest(candles, actions, { lots: 0.1, stopLoss: 0.005 });
 */
export function backtest(
  candles: Candles,
  actions: Actions | Strategy,
  options: TradingOptions | Terms = {},
): BacktestResult {
  const terms = resolveTerms(candles, options);
  const market = createMarket(candles, terms);
  if (typeof (actions as Strategy)?.next === "function") {
    return simulate(market, terms, (bar, account) => (actions as Strategy).next(barAt(candles, bar), account, bar));
  }
  if (typeof actions !== "object" || actions === null || !("length" in actions)) {
    throw new TypeError(`actions must be a list or an object with a next method, but is ${show(actions)}`);
  }
  requireActionPerBar(actions, candles.length);
  return simulate(market, terms, (bar) => actions[bar]);
}

/** A backtest on a market that is already priced. */
export function simulate(
  market: Market,
  terms: Terms,
  decide: (bar: number, account: Account) => Action | number,
): BacktestResult {
  const trades: Trade[] = [];
  const deals = new DealLog();
  const broker = new Broker(market, terms, { deals, onTrade: (trade) => trades.push(trade) });
  const equity = new Float64Array(market.length);
  for (let bar = 0, code = WAIT; bar < market.length; bar++) {
    broker.step(bar, code);
    equity[bar] = broker.equity;
    code = actionCode(decide(bar, broker), bar);
  }
  broker.finish(market.length - 1);
  equity[market.length - 1] = broker.equity;
  return { trades, equity, metrics: runMetrics({ market, terms, broker, deals, trades, equity }), terms };
}
