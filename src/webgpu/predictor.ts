import { getOrCreate } from "../common/collections.ts";
import type { Graph } from "../graph/node.ts";
import { sizeOf } from "../graph/shape.ts";
import { nodesUnder } from "../graph/traverse.ts";
import type { CarriedState } from "../model/carried-state.ts";
import { requireFinite } from "../model/checks.ts";
import type { RowFunction } from "../model/row-function.ts";
import type { FillInputs } from "../runtime/device.ts";
import { Tensor } from "../tensor/tensor.ts";
import type { Rounds } from "./rounds.ts";
import { Turns } from "./turns.ts";

/** In floats: the most that the widest value of a chunk may take. Eight of them fit any device's storage buffer. */
const CHUNK_SIZE = 2 ** 22;
const MOST_ROWS = 2 ** 16;

/** One model's predictions on a device. */
export class Predictor {
  readonly #rounds: Rounds;
  readonly #predictions = new Map<number, Graph>();
  /** Each prediction starts from the state that the one before it left. */
  readonly #turns = new Turns();
  #largestChunk?: number;

  constructor(rounds: Rounds) {
    this.#rounds = rounds;
  }

  predict(prediction: RowFunction, x: Tensor, carried: CarriedState): Promise<Tensor> {
    requireFinite("The input", x);
    // The caller may refill its array before this prediction's turn comes.
    const input = new Tensor(x.data.slice(), x.shape);
    return this.#turns.take(async () => {
      const [output, ...state] = await this.#predictRows(prediction, [input, ...carried.read(x.shape[0])]);
      if (state.length > 0) carried.values = state;
      return output;
    });
  }

  /** Chunks have a power of four of rows, since each new size costs a compilation. */
  async #predictRows(prediction: RowFunction, inputs: readonly Tensor[]): Promise<Tensor[]> {
    const graphOf = (size: number) => getOrCreate(this.#predictions, size, () => prediction.trace(size));
    this.#largestChunk ??= largestChunkOf(graphOf(1));
    const [rows] = inputs[0].shape;
    const chunk = Math.min(this.#largestChunk, 4 ** Math.ceil(Math.log2(rows) / 2));
    const graph = graphOf(chunk);
    const outputs = graph.outputs
      .map(({ shape }) => shape.with(0, rows))
      .map((shape) => new Tensor(new Float32Array(sizeOf(shape)), shape));
    const chunkOf = ({ data }: Tensor, index: number) =>
      data.subarray((index * chunk * data.length) / rows, ((index + 1) * chunk * data.length) / rows);
    for (let done = 0; done * chunk < rows; ) {
      const fill: FillInputs = (targets, run) => {
        for (const [index, input] of inputs.entries()) targets[index].fill(0).set(chunkOf(input, done + run));
      };
      const { results, stopped } = await this.#rounds.run(graph, Math.ceil(rows / chunk) - done, fill, {
        fixedOrder: true,
      });
      if (stopped) throw new RangeError("A value that must be finite is not");
      for (const result of results) {
        const targets = outputs.map((output) => chunkOf(output, done));
        for (const [index, target] of targets.entries()) target.set(result[index].subarray(0, target.length));
        done++;
      }
    }
    return outputs;
  }
}

/** Judged by the graph of one row, whose values that do not come from an input do not grow with the batch. */
function largestChunkOf({ outputs }: Graph): number {
  const growing = new Set<object>();
  let widest = 1;
  for (const node of nodesUnder(outputs)) {
    if (node.op !== "input" && !node.inputs.some((input) => growing.has(input))) continue;
    growing.add(node);
    widest = Math.max(widest, sizeOf(node.shape));
  }
  return Math.min(MOST_ROWS, 2 ** Math.max(0, Math.floor(Math.log2(CHUNK_SIZE / widest))));
}
