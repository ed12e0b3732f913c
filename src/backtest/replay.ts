import { CLOSE, sideOf, WAIT } from "./actions.ts";
import { Broker, type Journal } from "./broker.ts";
import { ChangeFinder } from "./changes.ts";
import type { DealLog } from "./deals.ts";
import type { Market } from "./market.ts";
import {
  commissionOn,
  exchangeRate,
  fillPrice,
  gainAt,
  marginFor,
  money,
  type Rules,
  swapBetween,
  toRules,
  tradeSize,
  unitValue,
  worstLoss,
} from "./rules.ts";
import type { Terms } from "./terms.ts";

/** A stretch that may not be quiet is tried again in pieces of this many bars, before they are stepped. */
const PIECE = 16;

/** What a replay records. The less it is asked for, the more it skips. */
export interface Recording extends Journal {
  /** Receives the equity at each close. */
  equity?: Float64Array;
}

/** Drives a broker through a list of action codes, stepping it only through the bars where something can happen. */
export class Replay {
  readonly broker: Broker;
  readonly #market: Market;
  readonly #rules: Rules;
  readonly #deals: DealLog | undefined;
  readonly #equity: Float64Array | undefined;
  readonly #skims: boolean;
  readonly #finder: ChangeFinder;
  readonly #travel: Float64Array;
  /** The bars whose opens fill an order that changes the position. */
  readonly #orders: Int32Array;
  #nextOrder = 0;
  /** The first bar not yet lived through, and the side that the last order asked for. */
  #bar = 0;
  #side = 0;

  constructor(market: Market, terms: Terms, recording: Recording) {
    this.broker = new Broker(market, terms, recording);
    this.#market = market;
    this.#rules = toRules(terms);
    this.#deals = recording.deals;
    this.#equity = recording.equity;
    this.#skims = !terms.stacking && !recording.equity && !recording.onTrade;
    this.#finder = new ChangeFinder(terms.stacking);
    this.#travel = measureTravel(market);
    this.#orders = new Int32Array(market.length + 2);
  }

  /** Trades all the bars from the deposit, and closes what is left. */
  run(codes: ArrayLike<number>): void {
    const last = this.#market.length - 1;
    this.start(codes);
    this.advance(codes, last + 1);
    this.broker.finish(last);
    if (!this.#equity) return;
    this.#equity[0] = this.#rules.deposit;
    this.#equity[last] = this.broker.equity;
  }

  /** Resets the broker, and finds the orders that change the position. */
  start(codes: ArrayLike<number>): void {
    this.#finder.find(codes, this.#orders);
    this.broker.reset();
    this.#nextOrder = this.#side = 0;
    this.#bar = 1;
  }

  /** Lives through the bars before `end`. The balance is then exact, but equity is stale until the broker values it. */
  advance(codes: ArrayLike<number>, end: number): void {
    const orders = this.#orders;
    let bar = this.#bar;
    while (bar < end) {
      if (orders[this.#nextOrder] === bar) {
        if (this.#skims) this.#skim(codes, end);
        bar = orders[this.#nextOrder++];
        this.#side = sideOf(codes[bar - 1] & 3);
      }
      const stop = Math.min(orders[this.#nextOrder], end);
      this.broker.fill(bar, codes[bar - 1] & 3);
      if (!this.#skip(bar, stop)) this.#hold(codes, bar, stop);
      bar = stop;
    }
    this.#bar = bar;
  }

  /**
   * Books whole trades from the next order on, for as long as each is affordable and quiet from entry to exit. These
   * are the broker's formulas with its state in registers, which is several times faster than an order at a time.
   */
  #skim(codes: ArrayLike<number>, end: number): void {
    const { open, spread, time } = this.#market;
    const rules = this.#rules;
    const orders = this.#orders;
    const travel = this.#travel;
    const deals = this.#deals;
    let next = this.#nextOrder | 0;
    this.broker.fill(orders[next], CLOSE);
    // Arithmetic on the first values lets V8 keep them unboxed through the loop.
    let balance = +this.broker.balance;
    let trades = this.broker.trades | 0;
    for (;;) {
      // After a close, the following order is the entry. Adding the code's high bit saves an unpredictable branch.
      const opening = next + ((codes[orders[next] - 1] & 3) >> 1);
      const entry = orders[opening];
      const exit = orders[opening + 1];
      if (exit >= end) break;
      const side = sideOf(codes[entry - 1] & 3);
      const entryPrice = fillPrice(rules, -side, open[entry], spread[entry]);
      const value = unitValue(rules, entryPrice);
      const units = tradeSize(rules, value);
      const fee = commissionOn(rules, units, value);
      const swap = rules.hasSwap ? swapBetween(rules, side, units, time[entry], time[exit]) : 0;
      const reach = Math.abs(open[entry] - entryPrice) + travel[exit] - travel[entry];
      const leastEquity = balance - fee - worstLoss(rules, units, entryPrice, reach, swap);
      // With the whole margin to spare, the order is carried and there is no stop-out at any level.
      if (!(reach < rules.nearestStop && leastEquity > marginFor(rules, units, value))) break;
      const exitPrice = fillPrice(rules, side, open[exit], spread[exit]);
      const rate = exchangeRate(rules, exitPrice);
      const profit = money(rules, gainAt(side, units, entryPrice, exitPrice) * rate);
      const carried = rules.hasSwap ? profit + money(rules, swap * rate) : profit;
      const net = carried - commissionOn(rules, units, unitValue(rules, exitPrice));
      balance = balance - fee + net;
      trades++;
      deals?.addTrade(side, -fee, net);
      next = opening + 1;
    }
    this.broker.balance = balance;
    this.broker.trades = trades;
    this.#nextOrder = next;
  }

  /** Passes over the bars if they are quiet, and says whether they were. */
  #skip(start: number, end: number): boolean {
    const { broker } = this;
    // After a stop or a refusal the position is not the one asked for, and a repeated order would open it again.
    if (broker.side !== this.#side || !broker.isQuiet(start, end, this.#travel)) return false;
    if (this.#equity) broker.coast(start, end, this.#equity);
    return true;
  }

  /** Lives through a stretch with no change of orders, whose first open has been traded. */
  #hold(codes: ArrayLike<number>, start: number, end: number): void {
    for (let first = start; first < end; first += PIECE) {
      const last = Math.min(first + PIECE, end);
      if (this.#skip(first, last)) continue;
      for (let bar = first; bar < last; bar++) {
        this.broker.step(bar, bar === start ? WAIT : codes[bar - 1] & 3);
        if (this.#equity) this.#equity[bar] = this.broker.equity;
      }
    }
  }
}

/** A running sum of each bar's range, move and spread: a bound on how far any quote gets from an earlier open. */
function measureTravel({ length, open, high, low, spread }: Market): Float64Array {
  const travel = new Float64Array(length + 1);
  for (let bar = 0; bar < length; bar++) {
    const next = open[Math.min(bar + 1, length - 1)];
    const range = Math.abs(high[bar] - open[bar]) + Math.abs(low[bar] - open[bar]) + Math.abs(next - open[bar]);
    // The last terms outweigh any rounding in the sum.
    travel[bar + 1] = travel[bar] + range + spread[bar] + 1e-9 * Math.abs(open[bar]) + 1e-12 * travel[bar];
  }
  return travel;
}
