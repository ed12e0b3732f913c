/** Backtests and verdicts, as every command shows them. */
import type { Metrics } from "../backtest/metrics.ts";
import { type Candles, sliceCandles } from "../candles/candles.ts";
import type { Assessment, SideResult } from "../trader/holdout.ts";
import type { Verdict } from "../validate/verdict.ts";
import { count, date, decimal, money, percent, section, table } from "./format.ts";

/** One column of {@link metricsTable}. */
export interface Column {
  heading: string;
  candles: Candles;
  metrics: Metrics;
}

const ROWS: Record<string, (metrics: Metrics, candles: Candles) => string> = {
  From: (_, { time }) => date(time[0]),
  To: (_, { time, length }) => date(time[length - 1]),
  Bars: ({ bars }) => count(bars),
  "Net profit": ({ netProfit }) => money(netProfit),
  "Return on the deposit": ({ netProfit, deposit }) => percent(netProfit / deposit),
  "Largest drawdown": ({ equityDrawdownRelative }) => percent(equityDrawdownRelative),
  Trades: ({ trades }) => count(trades),
  "Long / short": ({ longTrades, shortTrades }) => `${count(longTrades)} / ${count(shortTrades)}`,
  "Win rate": ({ winRate }) => percent(winRate),
  "Expected payoff": ({ expectedPayoff }) => money(expectedPayoff),
  "Profit factor": ({ profitFactor }) => decimal(profitFactor),
  "Recovery factor": ({ recoveryFactor }) => decimal(recoveryFactor),
  "Sharpe ratio": ({ sharpe }) => decimal(sharpe),
  "Time in the market": ({ exposure }) => percent(exposure),
};

/** Rows that appear only where they are not 0. */
const MISHAPS = {
  "Stop-outs": "stopOuts",
  "Refused orders": "refusedOrders",
  "Ambiguous exits": "ambiguousTrades",
} as const;

const NO_HOLDOUT = {
  evidence: false,
  pValue: 1,
  summary: "No verdict: no bars were held out, and a result on the training bars is no evidence of an edge.",
};

export function metricsTable(columns: readonly Column[]): string {
  const mishaps = Object.entries(MISHAPS).filter(([, name]) => columns.some(({ metrics }) => metrics[name] > 0));
  return table([
    ["", ...columns.map(({ heading }) => heading)],
    ...Object.entries(ROWS).map(([label, cell]) => [
      label,
      ...columns.map(({ metrics, candles }) => cell(metrics, candles)),
    ]),
    ...mishaps.map(([label, name]) => [label, ...columns.map(({ metrics }) => count(metrics[name]))]),
  ]);
}

/** The conclusion, and the baselines to weigh it by. */
export function verdictBlock(verdict: Verdict | null): string {
  if (!verdict) return section("Verdict", [NO_HOLDOUT.summary]);
  const { summary, netProfit, baselines, profitInterval, pValue, level, paidCost, breakEvenCost } = verdict;
  const rows = [
    ["This model", money(netProfit)],
    ["Staying out of the market", money(baselines.flat)],
    ["Buying and holding", money(baselines.buyAndHold)],
    ["The same trades at random times", money(baselines.random)],
  ];
  const notes = [
    profitInterval && `With 95% confidence the model's profit lies from ${profitInterval.map(money).join(" to ")}.`,
    `Chance times trades this well in ${percent(pValue)} of cases; evidence needs ${percent(level, 0)} or less.`,
    paidCost !== null &&
      breakEvenCost !== null &&
      `A trade costs ${percent(paidCost, 3)} of its value, and ${breakEvenCost > 0 ? "makes" : "loses"} ` +
        `${percent(Math.abs(breakEvenCost), 3)} before costs.`,
  ];
  const baselineTable = table(rows).replace(/^/gm, "  ");
  return [
    section("Verdict on the hold-out", [summary, ...notes.filter((note) => typeof note === "string")]),
    `Net profit on the hold-out, at the same size and costs\n${baselineTable}`,
  ].join("\n\n");
}

/** A trained model's results, the hold-out first. */
export function assessmentBlocks(
  candles: Candles,
  { inSample, outOfSample, verdict, assumptions }: Assessment,
): string[] {
  const column = (heading: string, side: SideResult | null) =>
    side ? [{ heading, candles: sliceCandles(candles, side.start, side.end), metrics: side.metrics }] : [];
  return [
    metricsTable([...column("HOLD-OUT (unseen)", outOfSample), ...column("In sample (fitted)", inSample)]),
    verdictBlock(verdict),
    section("Assumed", assumptions),
  ];
}

/** What `--json` holds for every trainer. */
export function assessmentJson({ split, inSample, outOfSample, verdict, assumptions, training }: Assessment) {
  return {
    bars: (outOfSample ?? inSample).end,
    split,
    inSample: inSample.metrics,
    outOfSample: outOfSample?.metrics ?? null,
    verdict: verdict ?? NO_HOLDOUT,
    assumptions,
    terms: training.terms,
  };
}
