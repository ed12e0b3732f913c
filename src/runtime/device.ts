import type { Graph } from "../graph/node.ts";

/** Fills the whole array of each of a graph's inputs. It is called in order while earlier runs are at work, so must not throw. */
export type FillInputs = (inputs: readonly Float32Array[], run: number) => void;

export type Feedback = readonly (readonly [output: number, input: number])[];

/** Settings of {@link Device.run}. */
export interface RunOptions {
  /** Pairs by which a run takes an input from the one before. Only the first run is asked for it, and only the last returns it. */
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
  run(graph: Graph, count: number, fill: FillInputs, options?: RunOptions): Promise<Float32Array[][]>;
  /** Brings back all that the runs so far have assigned. */
  synchronize(): Promise<void>;
}
