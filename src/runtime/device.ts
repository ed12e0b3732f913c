import type { Graph } from "../graph/node.ts";

/** For each run, an array for each of a graph's inputs. */
export type Runs = readonly (readonly Float32Array[])[];

/** Settings of {@link Device.run}. */
export interface RunOptions {
  /** Pairs by which every run but the first takes an input from the run before it. */
  readonly feedback?: readonly (readonly [output: number, input: number])[];
  /** Whether a row must have the same bits in any batch, at some cost in speed. */
  readonly fixedOrder?: boolean;
}

/** Runs graphs away from the processor. It keeps the variables that they assign until it is asked for them. */
export interface Device {
  /**
   * Runs a graph once for each list of inputs, and returns each run's outputs. If the guard stops a run, the result ends
   * before that one, and neither it nor any later one has changed a variable.
   */
  run(graph: Graph, runs: Runs, options?: RunOptions): Promise<Float32Array[][]>;
  /** Brings back all that the runs so far have assigned. */
  synchronize(): Promise<void>;
}
