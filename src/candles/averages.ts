// The running averages that the indicators are made of. Each state is plain JSON, so none may hold NaN.

/** A function of a series, fed one value at a time. It gives NaN until it has seen enough. */
export interface Average<State = unknown> {
  start(): State;
  next(state: State, value: number): number;
}

/** The mean of the last `period` values, which are its state. It is summed afresh, so rounding never builds up. */
export function simpleAverage(period: number): Average<number[]> {
  return {
    start: () => [],
    next(window, value) {
      if (window.push(value) > period) window.shift();
      if (window.length < period) return NaN;
      let sum = 0;
      for (let index = 0; index < period; index++) sum += window[index];
      return sum / period;
    },
  };
}

/** Starts as the mean of the first `seedCount` values, then moves `weight` of the way to each new one. */
export function exponentialAverage(weight: number, seedCount: number): Average<{ count: number; value: number }> {
  return {
    start: () => ({ count: 0, value: 0 }),
    next(state, value) {
      if (state.count === seedCount) {
        state.value += (value - state.value) * weight;
        return state.value;
      }
      state.value += value;
      if (++state.count < seedCount) return NaN;
      state.value /= seedCount;
      return state.value;
    },
  };
}

/** Wilder's smoothing. */
export function wilderAverage(period: number) {
  return exponentialAverage(1 / period, period);
}
