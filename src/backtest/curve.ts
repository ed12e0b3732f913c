/** A quotient, or `null` where it is undefined, since JSON has neither NaN nor infinity. */
export function ratio(numerator: number, denominator: number): number | null {
  const quotient = numerator / denominator;
  return Number.isFinite(quotient) ? quotient : null;
}

/** Follows a balance or equity curve, and keeps MetaTrader's three measures of its falls. */
export class Drawdown {
  #start = 0;
  #peak = 0;
  #trough = 0;
  /** How far the curve fell below its start. */
  absolute = 0;
  /** The largest fall from a peak in money, and that same fall as a share of its peak. */
  maximal = 0;
  maximalShare = 0;
  /** The largest fall as a share of its peak, and that same fall in money. */
  relative = 0;
  relativeMoney = 0;

  /** Starts a new curve. */
  reset(start: number): this {
    this.#start = this.#peak = this.#trough = start;
    this.absolute = this.maximal = this.maximalShare = this.relative = this.relativeMoney = 0;
    return this;
  }

  add(value: number): void {
    if (value > this.#peak) {
      this.#peak = this.#trough = value;
    } else if (value < this.#trough) {
      this.#trough = value;
      this.#deepen();
    }
  }

  /** Starts a new curve and follows all of it. */
  measure(start: number, curve: Float64Array): this {
    this.reset(start);
    for (let index = 0; index < curve.length; index++) this.add(curve[index]);
    return this;
  }

  #deepen(): void {
    const fall = this.#peak - this.#trough;
    const share = fall / this.#peak;
    this.absolute = Math.max(this.absolute, this.#start - this.#trough);
    if (fall > this.maximal) {
      this.maximal = fall;
      this.maximalShare = share;
    }
    if (share > this.relative) {
      this.relative = share;
      this.relativeMoney = fall;
    }
  }
}

/** A ruined account counts as keeping this share of its deposit, so that its logarithm exists. */
const RUIN = 1e-6;

/**
 * The yearly Sharpe ratio of the log changes in equity. As in MetaTrader, bars without change are left out, and it is
 * 0 with fewer than two changes. It is scaled by the changes a year, so that standing aside does not inflate it.
 */
export function sharpeRatio(deposit: number, equity: Float64Array, years: number): number {
  let previous = deposit;
  let count = 0;
  let sum = 0;
  let squares = 0;
  for (let bar = 0; bar < equity.length; bar++) {
    const value = Math.max(equity[bar], RUIN * deposit);
    const change = logRatio(value, previous);
    count += +(value !== previous);
    sum += change;
    squares += change * change;
    previous = value;
  }
  const variance = squares / count - (sum / count) ** 2;
  // Equal changes leave only rounding in the variance.
  if (count < 2 || variance <= (1e-14 * squares) / count) return 0;
  return (sum / count) * Math.sqrt(count / years / variance);
}

/** log(a / b). For near values the series of 2·atanh is exact to a double, and much faster than `Math.log`. */
function logRatio(a: number, b: number): number {
  const z = (a - b) / (a + b);
  const square = z * z;
  if (square > 1e-4) return Math.log(a / b);
  return z * (2 + square * (2 / 3 + square * (2 / 5 + square * (2 / 7))));
}

/** Pearson's correlation and the least-squares line of pairs that arrive one at a time. */
export class Correlation {
  #count = 0;
  #originX = 0;
  #originY = 0;
  #x = 0;
  #y = 0;
  #xx = 0;
  #yy = 0;
  #xy = 0;

  add(x: number, y: number): void {
    // Sums about the first pair do not cancel as sums about zero would.
    if (this.#count++ === 0) {
      this.#originX = x;
      this.#originY = y;
    }
    const dx = x - this.#originX;
    const dy = y - this.#originY;
    this.#x += dx;
    this.#y += dy;
    this.#xx += dx * dx;
    this.#yy += dy * dy;
    this.#xy += dx * dy;
  }

  get coefficient(): number | null {
    const { xx, yy, xy } = this.#centred();
    return ratio(xy, Math.sqrt(xx) * Math.sqrt(yy));
  }

  /** The standard error of y about the line. */
  get standardError(): number | null {
    const { xx, yy, xy } = this.#centred();
    return ratio(Math.sqrt(Math.max(yy - xy * (xy / xx), 0)), Math.sqrt(this.#count - 2));
  }

  #centred() {
    return {
      xx: this.#xx - (this.#x * this.#x) / this.#count,
      yy: this.#yy - (this.#y * this.#y) / this.#count,
      xy: this.#xy - (this.#x * this.#y) / this.#count,
    };
  }
}
