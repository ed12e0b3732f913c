import { BoundedCache } from "../common/collections.ts";
import type { Graph } from "../graph/node.ts";
import { sameShape } from "../graph/shape.ts";
import { Executable } from "../runtime/executable.ts";
import { Tensor } from "../tensor/tensor.ts";
import type { CarriedState } from "./carried-state.ts";
import { type Dataset, writeBatch } from "./dataset.ts";
import type { Objective } from "./objective.ts";

/** Runs one of an objective's graphs on the processor, with each batch written straight into its inputs. */
export class BatchRunner {
  /** The scores of the latest batch. */
  readonly scores: Float64Array;
  readonly #stateSlots: number;
  readonly #build: (data: Dataset, rows: number) => Graph;
  readonly #executables = new BoundedCache<string, Executable>(8);
  #latest?: { rows: number; weighted: boolean; target: readonly number[]; executable: Executable };

  constructor({ names, network }: Objective, build: (data: Dataset, rows: number) => Graph) {
    this.scores = new Float64Array(names.length);
    this.#stateSlots = network.stateSlots.length;
    this.#build = build;
  }

  /** Loads `rows` samples from `start` on, and the state. Run nothing else before {@link BatchRunner.run}. */
  load(data: Dataset, start: number, rows: number, order: Int32Array | undefined, carried: CarriedState): Executable {
    const executable = this.#executableFor(data, rows);
    let input = 0;
    writeBatch(data.input, executable.input(input++), start, order);
    writeBatch(data.target, executable.input(input++), start, order);
    if (data.weight) writeBatch(data.weight, executable.input(input++), start, order);
    if (this.#stateSlots > 0) for (const part of carried.read(rows)) executable.input(input++).set(part.data);
    return executable;
  }

  /** Returns false, having changed nothing, if the graph's guard stopped it. */
  run(executable: Executable, carried: CarriedState): boolean {
    if (!executable.execute()) return false;
    const { scores } = this;
    for (let index = 0; index < scores.length; index++) scores[index] = executable.output(index)[0];
    if (this.#stateSlots > 0) {
      carried.values = executable.graph.outputs
        .slice(scores.length)
        .map(({ shape }, slot) => new Tensor(executable.output(scores.length + slot).slice(), shape));
    }
    return true;
  }

  /** Adds the latest scores, as those of `rows` samples, to running sums. */
  addTo(totals: number[], rows: number): void {
    for (let index = 0; index < totals.length; index++) totals[index] += this.scores[index] * rows;
  }

  /** The graph for a batch of `rows`, which another device can run. */
  graphFor(data: Dataset, rows: number): Graph {
    return this.#executableFor(data, rows).graph;
  }

  #executableFor(data: Dataset, rows: number): Executable {
    const weighted = data.weight !== undefined;
    const target = data.target.shape;
    const latest = this.#latest;
    if (latest?.rows === rows && latest.weighted === weighted && sameShape(latest.target, target))
      return latest.executable;
    const executable = this.#executables.get(
      `${rows} ${weighted} ${target}`,
      () => new Executable(this.#build(data, rows)),
    );
    this.#latest = { rows, weighted, target, executable };
    return executable;
  }
}
