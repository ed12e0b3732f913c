import { swapNights } from "./calendar.ts";
import type { AccountTerms } from "./terms.ts";

/**
 * The terms as plain numbers, for the formulas below. Every price, size and cost of a trade comes from these formulas.
 * They are kept short so that V8 inlines them: it allocates for each fraction passed to a call that it has not.
 */
export type Rules = ReturnType<typeof toRules>;

export function toRules(terms: AccountTerms) {
  const stopLoss = terms.stopLoss ?? Infinity;
  const takeProfit = terms.takeProfit ?? Infinity;
  return {
    deposit: terms.deposit,
    /** 0 where each trade is worth the deposit. */
    units: terms.units ?? 0,
    /** 0 where the pair's own price converts. */
    rate: terms.conversion === "base" ? 0 : terms.conversion,
    marginShare: 1 / terms.leverage,
    stopOutShare: terms.stopOutLevel / 100,
    commissionRate: terms.commissionRate,
    commissionPerUnit: terms.commissionPerLot / terms.contractSize,
    slippage: terms.slippage,
    swapLong: terms.swapLong,
    swapShort: terms.swapShort,
    hasSwap: terms.swapLong !== 0 || terms.swapShort !== 0,
    tripleSwapDay: terms.tripleSwapDay,
    stopLoss,
    takeProfit,
    hasStops: terms.stopLoss !== null || terms.takeProfit !== null,
    nearestStop: Math.min(stopLoss, takeProfit),
    stacking: terms.stacking,
    roundToCents: terms.roundToCents,
  };
}

/** The price at which a side can leave: a long (1) at the bid, a short (−1) at the ask. */
export function exitQuote(side: number, bid: number, spread: number): number {
  return bid + spread * ((1 - side) >> 1);
}

/** The price at which a market order closes a side. To open one is to close its opposite. */
export function fillPrice(rules: Rules, side: number, bid: number, spread: number): number {
  return exitQuote(side, bid, spread) - side * rules.slippage;
}

/** Account money per unit of the quote currency, when the pair trades at `price`. */
export function exchangeRate(rules: Rules, price: number): number {
  return rules.rate || 1 / Math.abs(price);
}

/** What one unit is worth in account money. */
export function unitValue(rules: Rules, price: number): number {
  return rules.rate ? rules.rate * Math.abs(price) : 1;
}

/** The size of a new position. At a price of zero it is infinite, and its margin is not a number. */
export function tradeSize(rules: Rules, valuePerUnit: number): number {
  return rules.units || rules.deposit / valuePerUnit;
}

export function marginFor(rules: Rules, units: number, valuePerUnit: number): number {
  return units * valuePerUnit * rules.marginShare;
}

/** The commission on one deal. */
export function commissionOn(rules: Rules, units: number, valuePerUnit: number): number {
  return money(rules, units * (rules.commissionRate * valuePerUnit + rules.commissionPerUnit));
}

/** What a position gains in the quote currency by leaving at `price`. */
export function gainAt(side: number, units: number, entryPrice: number, price: number): number {
  return side * units * (price - entryPrice);
}

/** The swap that a position earns between two times, in the quote currency. */
export function swapBetween(rules: Rules, side: number, units: number, from: number, to: number): number {
  const nights = swapNights(to, rules.tripleSwapDay) - swapNights(from, rules.tripleSwapDay);
  return (side > 0 ? rules.swapLong : rules.swapShort) * units * nights;
}

/** An amount of the quote currency as it is booked, when the pair trades at `price`. */
export function booked(rules: Rules, amount: number, price: number): number {
  return money(rules, amount * exchangeRate(rules, price));
}

function money(rules: Rules, amount: number): number {
  return rules.roundToCents ? toCents(amount) : amount;
}

function toCents(amount: number): number {
  return (Math.sign(amount) * Math.round(100 * Math.abs(amount))) / 100;
}

/** A bound on what a position can lose, in account money, while quotes stay within `reach` of `price` and its entry. */
export function worstLoss(rules: Rules, units: number, price: number, reach: number, swap: number): number {
  return (units * reach + Math.abs(swap)) * (rules.rate || 1 / Math.max(Math.abs(price) - reach, 0));
}
