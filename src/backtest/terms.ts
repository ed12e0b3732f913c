import * as v from "valibot";
import { show } from "../common/checks.ts";

const number = (expected: string, accepts: (value: number) => boolean) =>
  v.pipe(
    v.number(expected),
    v.check((value) => Number.isFinite(value) && accepts(value), expected),
  );
const finite = number("a finite number", () => true);
const positive = number("a number above 0", (value) => value > 0);
const cost = number("a number of at least 0", (value) => value >= 0);
const share = number("a share from 0 to below 1", (value) => value >= 0 && value < 1);
const flag = v.boolean("true or false");

const account = {
  deposit: positive,
  units: v.nullable(positive),
  contractSize: positive,
  conversion: v.union([v.literal("base"), positive], 'a number above 0 or "base"'),
  leverage: positive,
  stopOutLevel: number("a percentage from 0 to 100", (value) => value >= 0 && value <= 100),
  commissionRate: share,
  commissionPerLot: cost,
  slippage: cost,
  swapLong: finite,
  swapShort: finite,
  tripleSwapDay: v.nullable(v.picklist([1, 2, 3, 4, 5], "a weekday from 1 (Monday) to 5, or null")),
  stopLoss: v.nullable(positive),
  takeProfit: v.nullable(positive),
  stacking: flag,
  roundToCents: flag,
};

/** The valibot schema of {@link Terms}, for files that store them. */
export const termsSchema: v.GenericSchema<Terms> = v.strictObject({
  ...account,
  spread: v.variant("kind", [
    v.strictObject({ kind: v.literal("fixed"), price: cost }),
    v.strictObject({
      kind: v.literal("market"),
      point: v.nullable(positive),
      rate: cost,
      rollover: v.nullable(v.strictObject({ start: cost, duration: cost, rate: cost })),
    }),
  ]),
});

export const optionsSchema: v.GenericSchema<TradingOptions> = v.partial(
  v.strictObject({ ...account, lots: positive, spread: cost, point: positive }),
);

/** The account, the size of a trade and every cost but the spread. */
export interface AccountTerms {
  /** The opening balance, in the account's currency. Default 10,000. */
  deposit: number;
  /** The size of a trade. By default, `null`, each trade is worth the deposit at its entry price. */
  units: number | null;
  /** Units in a lot. Default 100,000. */
  contractSize: number;
  /**
   * Account money per unit of the quote currency; by default 1. `"base"` converts by the pair's own price, as for
   * USDJPY in a dollar account.
   */
  conversion: number | "base";
  /** A position's value over the margin it needs. Default 100. */
  leverage: number;
  /** The margin level, in percent, at which everything is closed. Default 50. */
  stopOutLevel: number;
  /** A share of the traded value, each side. */
  commissionRate: number;
  /** Account money per lot, each side. */
  commissionPerLot: number;
  /** Price units lost on every fill but a take profit. */
  slippage: number;
  /** Price units that a long earns each night; negative is a charge. */
  swapLong: number;
  /** Price units that a short earns each night; negative is a charge. */
  swapShort: number;
  /** The weekday (1 is Monday) whose night pays for the weekend too; by default 3. `null` charges every night once. */
  tripleSwapDay: 1 | 2 | 3 | 4 | 5 | null;
  /** A distance from the entry price, in price units. */
  stopLoss: number | null;
  /** A distance from the entry price, in price units. */
  takeProfit: number | null;
  /** Every buy or sell opens one more position, and longs and shorts coexist. By default there is one position. */
  stacking: boolean;
  /** Rounds each deal's profit, swap and commission to two decimals, as MetaTrader does. Off by default. */
  roundToCents: boolean;
}

/** The hours around the daily rollover, when real spreads are wider than the bars record. */
export interface Rollover {
  /** Milliseconds after midnight, on the candles' own clock. */
  start: number;
  /** Milliseconds. It is 0 where no bar opens at the rollover, except the first of the week. */
  duration: number;
  /** The extra spread, as a share of the price. */
  rate: number;
}

/** How the ask is found from the bid. */
export type SpreadTerms =
  | { kind: "fixed"; price: number }
  | {
      kind: "market";
      /** The price of one point of recorded spread; `null` where the training bars recorded none. */
      point: number | null;
      /** The spread as a share of the price, until a bar records one. */
      rate: number;
      rollover: Rollover | null;
    };

/** Every trading condition, with nothing left to infer. Plain JSON, made by `resolveTerms`. */
export interface Terms extends AccountTerms {
  spread: SpreadTerms;
}

/** Trading conditions as a user states them. Whatever is left out gets a default from the training bars. */
export interface TradingOptions extends Partial<AccountTerms> {
  /** The size of a trade in lots of `contractSize` units, in place of `units`. */
  lots?: number;
  /** In price units, used as given on every bar. */
  spread?: number;
  /** The price of one point of the candles' spread column. By default it comes from the price digits. */
  point?: number;
}

/** Checks options or terms against their schema, and names the first fault. */
export function parseWith<Value>(schema: v.GenericSchema<Value>, input: unknown): Value {
  const result = v.safeParse(schema, input);
  if (result.success) return result.output;
  const [issue] = result.issues;
  const name = v.getDotPath(issue) ?? "The trading options";
  if (issue.expected === "never") throw new RangeError(`There is no trading option named ${show(name)}`);
  if (issue.input === undefined) throw new RangeError(`${name} is missing from the trading terms`);
  const expected = issue.message.startsWith("Invalid") ? issue.expected : issue.message;
  throw new RangeError(`${name} must be ${expected}, but is ${show(issue.input)}`);
}
