import { median } from "simple-statistics";
import type { Candles } from "../candles/candles.ts";
import { inferPoint } from "../candles/point.ts";
import { yearsCovered } from "./calendar.ts";
import { findRollover } from "./rollover.ts";
import { marginFor, toRules, tradeSize, unitValue } from "./rules.ts";
import type { AccountTerms, SpreadTerms, Terms, TradingOptions } from "./terms.ts";
import { optionsSchema, parseWith, termsSchema } from "./terms.ts";

const DEFAULTS: AccountTerms = {
  deposit: 10_000,
  units: null,
  contractSize: 100_000,
  conversion: 1,
  leverage: 100,
  stopOutLevel: 50,
  commissionRate: 0,
  commissionPerLot: 0,
  slippage: 0,
  swapLong: 0,
  swapShort: 0,
  tripleSwapDay: 3,
  stopLoss: null,
  takeProfit: null,
  stacking: false,
  roundToCents: false,
};

/** Wilder markets cost more to trade: major currencies, then indices, metals and shares, then crypto. */
const SPREAD_BY_VOLATILITY = [
  { yearlyVolatility: 0.1, rate: 1e-4 },
  { yearlyVolatility: 0.3, rate: 2e-4 },
  { yearlyVolatility: Infinity, rate: 5e-4 },
];
const SAMPLED_BARS = 2000;
/** No spread is this small a share of a point or a pip, so a smaller one is a price. */
const FINEST_COUNTED_SPREAD = 0.01;

/**
 * Settles every trading condition from the options and the training bars. Use the result for all other bars, so that
 * nothing is inferred from a hold-out. Terms that are already resolved are checked and returned.
 *
 * @throws RangeError for a bad option, or a size that the deposit cannot carry.
 */
export function resolveTerms(training: Candles, options: TradingOptions | Terms = {}): Terms {
  if (training.length === 0) throw new RangeError("There are no bars to trade");
  if (typeof options.spread === "object") return parseWith(termsSchema, options);
  const { lots, spread, point, ...stated } = parseWith(optionsSchema, options);
  const given = Object.entries(stated).filter(([, value]) => value !== undefined);
  const account: AccountTerms = { ...DEFAULTS, ...Object.fromEntries(given) };
  if (lots !== undefined) {
    if (account.units !== null) throw new RangeError("Give the size as units or as lots, not both");
    account.units = lots * account.contractSize;
  }
  requireAffordable(account, training.open[0]);
  return parseWith(termsSchema, {
    ...account,
    spread: spread === undefined ? marketSpread(training, point) : { kind: "fixed", price: spread },
  });
}

function requireAffordable(account: AccountTerms, price: number): void {
  const rules = toRules(account);
  const value = unitValue(rules, price);
  const units = tradeSize(rules, value);
  const margin = marginFor(rules, units, value);
  if (margin > account.deposit) {
    throw new RangeError(
      `A deposit of ${account.deposit} cannot carry ${units} units at a price of ${price}: ` +
        `at a leverage of ${account.leverage} they need a margin of ${Number(margin.toPrecision(6))}. ` +
        "Lower the size or the contract size, raise the deposit, or set the conversion to the account's currency",
    );
  }
}

function marketSpread(candles: Candles, statedPoint: number | undefined): SpreadTerms {
  const { spread, open } = candles;
  const rollover = findRollover(candles);
  const recorded = spread ? sample(candles, (bar) => spread[bar] / Math.abs(open[bar])) : [];
  if (!spread || recorded.length === 0) {
    return { kind: "market", point: statedPoint ?? null, rate: assumedRate(candles), rollover };
  }
  const point = statedPoint ?? pointOfSpread(candles, spread);
  return { kind: "market", point, rate: Number((median(recorded) * point).toPrecision(2)), rollover };
}

/** Points are whole. Taking a spread of 0.00012 for points would make trading all but free. */
function pointOfSpread(candles: Candles, spread: Float64Array): number {
  const fractions = sample(candles, (bar) => (Number.isInteger(spread[bar]) ? 0 : spread[bar]));
  if (2 * fractions.length <= sample(candles, (bar) => spread[bar]).length) return inferPoint(candles);
  const typical = median(fractions);
  if (typical < FINEST_COUNTED_SPREAD) return 1;
  throw new RangeError(
    `point must be given, since a recorded spread of ${typical} could be in price units (point 1), in pips or in points`,
  );
}

function assumedRate(candles: Candles): number {
  const { close, time, length } = candles;
  const moves = sample(candles, (bar) => Math.abs(close[bar] / close[bar - 1] - 1));
  // The median ignores splits and bad ticks. For a normal distribution it is 0.6745 deviations.
  const volatility = moves.length === 0 ? 0 : (median(moves) / 0.6745) * Math.sqrt(length / yearsCovered(time));
  return (SPREAD_BY_VOLATILITY.find((tier) => volatility < tier.yearlyVolatility) ?? SPREAD_BY_VOLATILITY[0]).rate;
}

/** The positive, finite values of a measure on bars spread over the file, at no regular time of day. */
function sample({ length }: Candles, measure: (bar: number) => number): number[] {
  const stride = length > SAMPLED_BARS ? length / SAMPLED_BARS + Math.SQRT1_2 : 1;
  const values = Array.from({ length: Math.floor(length / stride) }, (_, index) => measure(Math.floor(index * stride)));
  return values.filter((value) => value > 0 && value < Infinity);
}
