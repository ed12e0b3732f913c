import { clockTime } from "./calendar.ts";
import type { SpreadTerms, Terms } from "./terms.ts";

const amount = (value: number) => value.toLocaleString("en-US", { maximumSignificantDigits: 10 });
const percent = (share: number) => `${amount(100 * share)}%`;

/** What the terms assume, in plain sentences: one each for the size, the money, the spread and other costs. */
export function describeTerms(terms: Terms): string[] {
  const { deposit, leverage, stopOutLevel, stopLoss, takeProfit } = terms;
  const exits = [
    stopLoss !== null && `a stop loss at ${amount(stopLoss)}`,
    takeProfit !== null && `a take profit at ${amount(takeProfit)}`,
  ].filter(Boolean);
  return [
    describeSize(terms),
    `The deposit is ${amount(deposit)}, ${describeCurrency(terms)}, ` +
      `with a leverage of ${amount(leverage)} and a stop-out at ${amount(stopOutLevel)}%.`,
    ...describeSpread(terms.spread),
    describeOtherCosts(terms),
    ...(exits.length > 0 ? [`Each trade has ${exits.join(" and ")} from its entry price.`] : []),
  ];
}

function describeSize({ units, contractSize, stacking }: Terms): string {
  const size =
    units === null
      ? "is worth the initial deposit at its entry price"
      : `is ${amount(units)} ${units === 1 ? "unit" : "units"} (${amount(units / contractSize)} of a lot of ${amount(contractSize)})`;
  return `Each trade ${size}${stacking ? ", and positions stack on both sides" : ""}.`;
}

function describeCurrency({ conversion }: Terms): string {
  if (conversion === "base") return "in the base currency, converted by the pair's own price";
  return conversion === 1 ? "in the quote currency" : `at ${amount(conversion)} to one unit of the quote currency`;
}

function describeSpread(spread: SpreadTerms): string[] {
  if (spread.kind === "fixed") return [`The spread is ${amount(spread.price)} on every bar, as given.`];
  const { point, rate, rollover } = spread;
  const usual =
    point === null
      ? `The candles record no spread, so ${percent(rate)} of the price is assumed.`
      : `The spread is each bar's own, in points of ${amount(point)}, or ${percent(rate)} of the price where none is known.`;
  if (!rollover) return [usual];
  const hours = `from ${clockTime(rollover.start)} until ${clockTime(rollover.start + rollover.duration)}`;
  const when = rollover.duration > 0 ? `around the daily rollover (${hours} on the candles' clock) and ` : "";
  return [usual, `It is wider by ${percent(rollover.rate)} of the price ${when}at the week's first open.`];
}

function describeOtherCosts({ commissionRate, commissionPerLot, slippage, swapLong, swapShort }: Terms): string {
  const costs = [
    commissionRate > 0 && `a commission of ${percent(commissionRate)} a side`,
    commissionPerLot > 0 && `a commission of ${amount(commissionPerLot)} a lot each side`,
    slippage > 0 && `slippage of ${amount(slippage)} a fill`,
    (swapLong !== 0 || swapShort !== 0) && `a nightly swap of ${amount(swapLong)} long and ${amount(swapShort)} short`,
  ].filter(Boolean);
  return costs.length > 0 ? `Other costs: ${costs.join("; ")}.` : "No commission, slippage or swap is charged.";
}
