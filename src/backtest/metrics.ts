import type { Broker } from "./broker.ts";
import { yearsCovered } from "./calendar.ts";
import { Correlation, Drawdown, ratio, sharpeRatio } from "./curve.ts";
import { type DealMetrics, logMetrics } from "./deal-metrics.ts";
import type { DealLog } from "./deals.ts";
import type { Market } from "./market.ts";
import type { Trade } from "./position.ts";
import { exchangeRate, exitQuote, toRules } from "./rules.ts";
import type { Terms } from "./terms.ts";

/** MetaTrader's whole report as plain JSON. Shares run from 0 to 1, and an undefined figure is `null`. */
export interface Metrics extends DealMetrics {
  bars: number;
  /** The balance's drawdowns, taken on equity at each close. */
  equityDrawdownAbsolute: number;
  equityDrawdownMaximal: number;
  equityDrawdownMaximalShare: number;
  equityDrawdownRelative: number;
  equityDrawdownRelativeMoney: number;
  /** Net profit over the maximal equity drawdown. */
  recoveryFactor: number | null;
  /** Yearly, from the log changes in equity. */
  sharpe: number;
  /** The lowest seen, in percent. */
  marginLevel: number | null;
  /** The share of bars with a position. */
  exposure: number;
  commission: number;
  swap: number;
  /** Milliseconds between the opening times of the entry and exit bars. */
  minHoldingTime: number | null;
  maxHoldingTime: number | null;
  averageHoldingTime: number | null;
  /** MFE and MAE are a trade's best and worst floating results. */
  correlationProfitMfe: number | null;
  correlationProfitMae: number | null;
  correlationMfeMae: number | null;
  /** Trades closed by a bar that reached both the stop loss and the take profit. */
  ambiguousTrades: number;
  stopOuts: number;
  refusedOrders: number;
}

/** What a finished run leaves behind. */
export interface Run {
  market: Market;
  terms: Terms;
  broker: Broker;
  deals: DealLog;
  trades: Trade[];
  equity: Float64Array;
}

export function runMetrics(run: Run): Metrics {
  const { market, terms, broker, equity } = run;
  const metrics = logMetrics(terms.deposit, run.deals);
  const drawdown = new Drawdown().measure(terms.deposit, equity);
  return {
    bars: market.length,
    ...metrics,
    equityDrawdownAbsolute: drawdown.absolute,
    equityDrawdownMaximal: drawdown.maximal,
    equityDrawdownMaximalShare: drawdown.maximalShare,
    equityDrawdownRelative: drawdown.relative,
    equityDrawdownRelativeMoney: drawdown.relativeMoney,
    recoveryFactor: ratio(metrics.netProfit, drawdown.maximal),
    sharpe: sharpeRatio(terms.deposit, equity, yearsCovered(market.time)),
    marginLevel: broker.snapshot().lowestMarginLevel,
    ...tradeTotals(run),
    ...excursions(run),
    refusedOrders: broker.refusedOrders,
  };
}

/** The bar after the last in which a trade was open. An order closes it at an open, before that bar is lived through. */
export function endOfTrade({ exitBar, reason }: Trade): number {
  return reason === "signal" ? exitBar : exitBar + 1;
}

function tradeTotals({ trades, market }: Run) {
  const totals = { commission: 0, swap: 0, ambiguousTrades: 0, stopOuts: 0 };
  let shortest = Number.MAX_VALUE;
  let longest = 0;
  let held = 0;
  let exposed = 0;
  let countedFrom = market.length;
  // Stacked trades overlap. From the last exit backwards, each adds the bars before those already counted.
  for (let index = trades.length - 1; index >= 0; index--) {
    const trade = trades[index];
    const holding = trade.exitTime - trade.entryTime;
    shortest = Math.min(shortest, holding);
    longest = Math.max(longest, holding);
    held += holding;
    exposed += Math.max(Math.min(endOfTrade(trade), countedFrom) - trade.entryBar, 0);
    countedFrom = Math.min(countedFrom, trade.entryBar);
    totals.commission += trade.commission;
    totals.swap += trade.swap;
    if (trade.ambiguous) totals.ambiguousTrades++;
    if (trade.reason === "stopOut") totals.stopOuts++;
  }
  return {
    exposure: exposed / market.length,
    ...totals,
    minHoldingTime: trades.length > 0 ? shortest : null,
    maxHoldingTime: trades.length > 0 ? longest : null,
    averageHoldingTime: ratio(held, trades.length),
  };
}

/** The larger of two numbers, to within rounding. `Math.max` branches, and on prices it mispredicts. */
const larger = (a: number, b: number) => (a + b + Math.abs(a - b)) / 2;

function excursions({ trades, market: { high, low, spread }, terms }: Run) {
  const rules = toRules(terms);
  const [profitMfe, profitMae, mfeMae] = [new Correlation(), new Correlation(), new Correlation()];
  for (const trade of trades) {
    const { entryPrice, exitPrice, profit } = trade;
    const side = 2 * +(trade.side === "long") - 1;
    let rise = exitPrice - entryPrice;
    let fall = entryPrice - exitPrice;
    const end = trade.reason === "end" ? trade.exitBar + 1 : trade.exitBar;
    for (let bar = trade.entryBar; bar < end; bar++) {
      rise = larger(rise, exitQuote(side, high[bar], spread[bar]) - entryPrice);
      fall = larger(fall, entryPrice - exitQuote(side, low[bar], spread[bar]));
    }
    // For a long the best is the rise and the worst is the fall; for a short it is the other way round.
    const scale = (trade.units * exchangeRate(rules, exitPrice)) / 2;
    const best = scale * (side * (rise - fall) + (rise + fall));
    const worst = scale * (side * (rise - fall) - (rise + fall));
    profitMfe.add(profit, best);
    profitMae.add(profit, worst);
    mfeMae.add(best, worst);
  }
  return {
    correlationProfitMfe: profitMfe.coefficient,
    correlationProfitMae: profitMae.coefficient,
    correlationMfeMae: mfeMae.coefficient,
  };
}
