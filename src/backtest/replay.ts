import { CLOSE, sideOf, WAIT } from "./actions.ts";
import type { Broker } from "./broker.ts";
import type { Market } from "./market.ts";

/** A stretch that may not be quiet is tried again in pieces of this many bars, before they are stepped. */
const PIECE = 16;

/** Drives a broker through a list of action codes, calling it only for the bars where something can happen. */
export class Replay {
  readonly #broker: Broker;
  readonly #stacking: boolean;
  readonly #travel: Float64Array;
  /** Each order that changes the position: four times the bar that fills it, plus its code. */
  readonly #orders: Int32Array;
  #nextOrder = 0;
  /** The first bar not yet lived through, and the side that the last order asked for. */
  #bar = 0;
  #side = 0;

  constructor(market: Market, broker: Broker, stacking: boolean) {
    this.#broker = broker;
    this.#stacking = stacking;
    this.#travel = measureTravel(market);
    this.#orders = new Int32Array(market.length + 1);
  }

  /** Resets the broker, and finds the orders that change the position. */
  start(codes: ArrayLike<number>): void {
    const orders = this.#orders;
    const bars = codes.length;
    const repeats = +this.#stacking;
    let count = 0;
    let standing = CLOSE;
    // No branches: the position changes at random, and each misprediction would cost as much as five bars.
    for (let bar = 1; bar < bars; bar++) {
      const code = codes[bar - 1] & 3;
      const acts = (code - WAIT) >> 31;
      const change = (code ^ standing) & acts;
      orders[count] = (bar << 2) | code;
      count += (change + (repeats & acts) + 3) >> 2;
      standing ^= change;
    }
    orders[count] = bars << 2;
    this.#broker.reset();
    this.#nextOrder = this.#side = 0;
    this.#bar = 1;
  }

  /** Lives through the bars before `end`. Balances are then exact, but equity is stale until a bar is stepped. */
  advance(codes: ArrayLike<number>, end: number): void {
    const broker = this.#broker;
    const orders = this.#orders;
    let next = this.#nextOrder;
    let bar = this.#bar;
    let side = this.#side;
    while (bar < end) {
      const order = orders[next];
      if (order >> 2 === bar) {
        broker.fill(bar, order & 3);
        side = sideOf(order & 3);
        next++;
      } else {
        broker.fill(bar, codes[bar - 1] & 3);
      }
      const stop = Math.min(orders[next] >> 2, end);
      if (!this.#canSkip(bar, stop, side)) this.#hold(codes, bar, stop, side);
      bar = stop;
    }
    this.#nextOrder = next;
    this.#bar = bar;
    this.#side = side;
  }

  /** Lives through the bars up to and including `bar`, and values the account at its close. */
  valueAt(codes: ArrayLike<number>, bar: number): void {
    this.advance(codes, bar + 1);
    this.#broker.value(bar);
  }

  /** After a stop or a refusal the position is not the one asked for, and a repeated order would open it again. */
  #canSkip(start: number, end: number, side: number): boolean {
    return this.#broker.side === side && this.#broker.isQuiet(start, end, this.#travel);
  }

  /** Lives through a stretch with no change of orders, whose first open has been traded. */
  #hold(codes: ArrayLike<number>, start: number, end: number, side: number): void {
    for (let first = start; first < end; first += PIECE) {
      const last = Math.min(first + PIECE, end);
      if (this.#canSkip(first, last, side)) continue;
      for (let bar = first; bar < last; bar++) this.#broker.step(bar, bar === start ? WAIT : codes[bar - 1] & 3);
    }
  }
}

/** A running sum of each bar's range, gap and spread: a bound on how far any quote gets from an earlier open. */
function measureTravel({ length, open, high, low, spread }: Market): Float64Array {
  const travel = new Float64Array(length + 1);
  for (let bar = 0; bar < length; bar++) {
    const next = open[Math.min(bar + 1, length - 1)];
    const range = Math.max(high[bar], low[bar], open[bar], next) - Math.min(high[bar], low[bar], open[bar], next);
    // The last terms outweigh any rounding in the sum.
    travel[bar + 1] = travel[bar] + range + spread[bar] + 1e-9 * Math.abs(open[bar]) + 1e-12 * travel[bar];
  }
  return travel;
}
