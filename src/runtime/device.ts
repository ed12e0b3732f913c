import type { Graph } from "../graph/node.ts";

/** Gives an array for each of a graph's inputs. It is asked in order, while earlier runs are already at work. */
export type InputsOf = (run: number) => readonly Float32Array[];

export type Feedback = readonly (readonly [output: number, input: number])[];

/** Settings of {@link Device.run}. */
export interface RunOptions {
  /** Pairs by which each run takes an input from the one before. Only the last run returns such an output. */
  readonly feedback?: Feedback;
  /** Whether a row must have the same bits in any batch, at some cost in speed. */
  readonly fixedOrder?: boolean;
}

/** Runs graphs away from the processor. It keeps the variables that they assign until it is asked for them. */
export interface Device {
  /**
   * Runs a graph `count` times, and returns each run's outputs. If the guard stops a run, the result ends
   * before that one, and neither it nor any later one has changed a variable.
   */
  run(graph: Graph, count: number, inputsOf: InputsOf, options?: RunOptions): Promise<Float32Array[][]>;
  /** Brings back all that the runs so far have assigned. */
  synchronize(): Promise<void>;
}
