import { sizeOf } from "../graph/shape.ts";
import { columnsOf, copyShortRow, type Dataset } from "./dataset.ts";
import type { Work } from "./evaluator.ts";

/** A longer sample fills a line of the processor's cache, and takes a network longer to learn than to fetch. */
const LONGEST_SAMPLE = 16;
/** In numbers. Less stays in the cache anyway, and more is too much to hold twice. */
const [SMALLEST, LARGEST] = [2 ** 19, 2 ** 24];
const DEALT_AT_ONCE = 2 ** 16;

/**
 * A shuffled copy of many short samples. Fetching them from random places makes a tiny network wait for memory longer than
 * it computes, whereas the processor need not wait for writes to random places.
 */
export class DealtCopy {
  readonly data: Dataset;
  readonly #source: Dataset;

  static suits(data: Dataset): boolean {
    const columns = columnsOf(data);
    const size = columns.reduce((sum, { stride }) => sum + stride, 0);
    const packed = columns.every(({ shape, stride }) => stride === sizeOf(shape));
    return packed && size <= LONGEST_SAMPLE && size * data.length >= SMALLEST && size * data.length <= LARGEST;
  }

  constructor(source: Dataset) {
    const { length } = source;
    const [input, target, weight] = columnsOf(source).map((column) => ({
      ...column,
      values: new Float32Array(length * column.stride),
    }));
    this.data = { length, input, target, weight };
    this.#source = source;
  }

  /** Copies each sample `i` to the row `places[i]`. */
  *deal(places: Int32Array): Work<void> {
    const copies = columnsOf(this.data);
    for (const [index, { values, stride }] of columnsOf(this.#source).entries()) {
      for (let start = 0; start < places.length; start += DEALT_AT_ONCE) {
        const some = places.subarray(start, start + DEALT_AT_ONCE);
        scatterRows(values.subarray(start * stride), stride, copies[index].values, some);
        yield;
      }
    }
  }
}

function scatterRows(values: Float32Array, size: number, copy: Float32Array, places: Int32Array): void {
  for (let row = 0; row < places.length; row++) {
    copyShortRow(values, row * size, copy, places[row] * size, size);
  }
}
