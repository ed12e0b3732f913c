/** What carries over from a trader's training bars to other candles, and what a user must be told. */
import { timeOfDay } from "../backtest/calendar.ts";
import { resolveTerms } from "../backtest/resolve.ts";
import type { SpreadTerms, Terms, TradingOptions } from "../backtest/terms.ts";
import type { Candles } from "../candles/candles.ts";
import { isoTime } from "../candles/tally.ts";
import { DAY, HOUR, inferTimeframe, timeframeName } from "../candles/timeframe.ts";
import type { TrainingRecord } from "./profile.ts";

/** Prices this many times beyond the training range are taken to be another instrument's. */
const PRICE_FACTOR = 3;

/** Sentences on how the candles differ from the training bars, or overlap them. */
export function compareWithTraining(training: TrainingRecord | null, candles: Candles, symbol?: string): string[] {
  if (!training) return ["The model has no record of its training, so these may be the very bars that it learned."];
  const warnings: string[] = [];
  const seen = candles.time.filter((time) => time >= training.from && time <= training.to).length;
  if (seen > 0) {
    const [count, total] = [seen, candles.length].map((bars) => bars.toLocaleString("en-US"));
    const dates = `${isoTime(training.from).slice(0, 10)} to ${isoTime(training.to).slice(0, 10)}`;
    warnings.push(
      `${count} of these ${total} bars are inside the model's training dates (${dates}). ` +
        "Results on training data flatter a model, and are no evidence of an edge.",
    );
  }
  if (hasOtherTimeframe(training, candles)) {
    const [trained, given] = [training.timeframe, inferTimeframe(candles)].map(timeframeName);
    warnings.push(`The model was trained on ${trained} bars, but these are ${given} bars, another timeframe.`);
  }
  if (symbol && training.symbol && symbol.toUpperCase() !== training.symbol.toUpperCase()) {
    warnings.push(`The model was trained on ${training.symbol}, but these bars are of ${symbol}.`);
  } else if (hasOtherPrices(training, candles)) {
    const [low, high] = training.prices;
    warnings.push(`The model was trained on prices from ${low} to ${high}; these seem to be of another instrument.`);
  }
  return warnings;
}

/**
 * The terms of the training, changed as the user states. Sizes and costs that would be wrong on these candles are
 * settled afresh from them, and `changes` says so.
 */
export function termsFor(
  training: TrainingRecord | null,
  candles: Candles,
  options: TradingOptions,
): { terms: Terms; changes: string[] } {
  if (!training) return { terms: resolveTerms(candles, options), changes: [] };
  const stated: TradingOptions = Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));
  const { spread, ...account } = training.terms;
  if (hasOtherPrices(training, candles)) {
    const { deposit, leverage, stopOutLevel, commissionRate, stacking, roundToCents } = account;
    const scaleFree = { deposit, leverage, stopOutLevel, commissionRate, stacking, roundToCents };
    return {
      terms: resolveTerms(candles, { ...scaleFree, ...stated }),
      changes: ["The model's size, costs and stops do not suit these prices, so the defaults for them are used."],
    };
  }
  const terms = resolveTerms(candles, { ...account, ...(stated.lots !== undefined && { units: null }), ...stated });
  if (stated.spread !== undefined || stated.point !== undefined) return { terms, changes: [] };
  if (spread.kind === "fixed" || !(hasOtherTimeframe(training, candles) || isOtherFeed(spread, terms.spread))) {
    return { terms: { ...terms, spread }, changes: [] };
  }
  return { terms, changes: ["The spread is taken from these candles, since they are not quoted as in training."] };
}

function hasOtherTimeframe({ timeframe }: TrainingRecord, candles: Candles): boolean {
  return candles.length > 1 && inferTimeframe(candles) !== timeframe;
}

/** One price near the training range is enough, since an instrument's own prices may travel far from it. */
function hasOtherPrices({ prices: [low, high] }: TrainingRecord, { close }: Candles): boolean {
  return !close.some((price) => price >= Math.min(low, low / PRICE_FACTOR) && price <= Math.abs(high) * PRICE_FACTOR);
}

/** Another source of the same instrument may count its spread in other points, or keep another clock. */
function isOtherFeed(trained: SpreadTerms, found: SpreadTerms): boolean {
  if (trained.kind === "fixed" || found.kind === "fixed") return false;
  if (found.point !== null && found.point !== trained.point) return true;
  if (!found.rollover || !trained.rollover) return found.rollover !== null;
  const shift = timeOfDay(found.rollover.start - trained.rollover.start);
  // Summer time alone moves the rollover by an hour.
  return Math.min(shift, DAY - shift) > HOUR;
}
