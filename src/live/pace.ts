import { isoTime } from "../candles/tally.ts";
import { DAY, nominalStep, timeframeName } from "../candles/timeframe.ts";

/** What a {@link Pace} remembers of the bars that were taken, as plain JSON. */
export interface PaceMemory {
  time: number | null;
  /** From the bar before to that one. */
  step: number;
  /** How often a long step has repeated the one before it, since two bars were last one timeframe apart. */
  repeats: number;
  /** Whether two bars have ever been one timeframe apart. */
  proven: boolean;
}

/** A quiet market leaves a few equal gaps in a row, so a feed that has proved itself is given the benefit of the doubt. */
const REPEATS_ALLOWED = 4;
/** Summer time or a holiday may shorten one step to this share of the timeframe. */
const SHORTEST_SHARE = 0.75;
const LONGEST_GAP = 400 * DAY;

/** Tells bars of the model's timeframe, with their weekends and gaps, from those of another. */
export class Pace {
  readonly memory: PaceMemory;
  readonly #timeframe: number | null;
  /** The last bar that came too long after the others. One that follows it closely shows that this was a gap. */
  #doubted = NaN;
  #tooSlow = false;

  constructor(timeframe: number | null, memory: PaceMemory = { time: null, step: 0, repeats: 0, proven: false }) {
    this.#timeframe = timeframe;
    this.memory = { ...memory };
  }

  /** Throws unless a bar at this time, which is later than the last, may come next. */
  check(time: number): void {
    const timeframe = this.#timeframe;
    const { time: last, step: lastStep, repeats, proven } = this.memory;
    if (last === null) return;
    const step = nominalStep(time - last);
    if (step === timeframe) return;
    const length = timeframe ?? 0;
    if (step < length) {
      if (step >= SHORTEST_SHARE * length && lastStep >= length) return;
      throw this.#otherTimeframe(`${isoTime(time)} follows ${isoTime(last)}`);
    }
    const sinceDoubted = nominalStep(time - this.#doubted);
    if (sinceDoubted === timeframe || (timeframe === null && sinceDoubted > 0 && sinceDoubted < LONGEST_GAP)) return;
    if (step > LONGEST_GAP + length) {
      this.#doubted = time;
      throw new RangeError(
        `The bar of ${isoTime(time)} is over a year after the last, ${isoTime(last)}; is its time right?`,
      );
    }
    this.#tooSlow ||= timeframe !== null && step === lastStep && repeats >= (proven ? REPEATS_ALLOWED : 0);
    if (!this.#tooSlow) return;
    this.#doubted = time;
    throw this.#otherTimeframe(`these keep coming ${timeframeName(Math.ceil(lastStep))} apart`);
  }

  /** Notes a bar that has been taken. */
  advance(time: number): void {
    const { memory } = this;
    const step = memory.time === null ? 0 : nominalStep(time - memory.time);
    if (step === this.#timeframe) {
      memory.proven = true;
      memory.repeats = 0;
    } else if (step > 0 && step === memory.step) {
      memory.repeats++;
    }
    memory.time = time;
    memory.step = step;
    this.#doubted = NaN;
    this.#tooSlow = false;
  }

  #otherTimeframe(finding: string): RangeError {
    const name = timeframeName(this.#timeframe as number);
    return new RangeError(
      `The model's timeframe is ${name}, but ${finding}. Push ${name} bars, with times in milliseconds`,
    );
  }
}
