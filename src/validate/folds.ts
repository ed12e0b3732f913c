import { requireInteger } from "../common/checks.ts";

/** The bars from `start` up to, but not including, `end`. */
export interface BarRange {
  start: number;
  end: number;
}

/** One step of a walk-forward test. */
export interface Fold {
  train: BarRange;
  test: BarRange;
}

/** The sizes of a walk-forward test, in bars. */
export interface FoldOptions {
  trainBars: number;
  testBars: number;
  /** Bars left out between training and test. Default 0. */
  gap?: number;
  /** Every training range starts at the first bar, and so grows. By default it rolls forward at one size. */
  anchored?: boolean;
}

/** Lays out consecutive tests of equal size, each after its training bars. `unusedBars` are too few for one more. */
export function layoutFolds(
  bars: number,
  { trainBars, testBars, gap = 0, anchored = false }: FoldOptions,
): { folds: Fold[]; unusedBars: number } {
  const firstTest = requireInteger("trainBars", trainBars) + requireInteger("gap", gap, 0);
  const count = Math.floor((requireInteger("bars", bars, 0) - firstTest) / requireInteger("testBars", testBars));
  if (count < 1) {
    throw new RangeError(
      `One fold needs ${firstTest + testBars} bars (${trainBars} to train, a gap of ${gap} and ${testBars} to test), ` +
        `but there are ${bars}`,
    );
  }
  const folds = Array.from({ length: count }, (_, index) => {
    const offset = index * testBars;
    return {
      train: { start: anchored ? 0 : offset, end: offset + trainBars },
      test: { start: offset + firstTest, end: offset + firstTest + testBars },
    };
  });
  return { folds, unusedBars: bars - firstTest - count * testBars };
}
