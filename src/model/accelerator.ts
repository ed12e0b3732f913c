import type { Device } from "../runtime/device.ts";
import type { Tensor } from "../tensor/tensor.ts";
import type { CarriedState } from "./carried-state.ts";
import type { Dataset } from "./dataset.ts";
import type { Work } from "./evaluator.ts";
import type { Scores } from "./objective.ts";
import type { RowFunction } from "./row-function.ts";
import type { Trainer } from "./trainer.ts";

/** How far an epoch has come: the samples that it has used, and the sums of their scores. */
export interface EpochPlace {
  done: number;
  readonly totals: number[];
}

/** Runs a model's batches on a device, many at a time. It stands here as a type alone, so it adds nothing to a bundle. */
export interface Accelerator {
  readonly device: Device;
  /** The function's first output. Its further inputs and outputs are the state. */
  predict(prediction: RowFunction, x: Tensor, carried: CarriedState): Promise<Tensor>;
  /** Learns the rest of an epoch. The host's weights are stale until the device is synchronised. */
  learn(
    trainer: Trainer,
    data: Dataset,
    batchSize: number,
    order: Int32Array | undefined,
    place: EpochPlace,
  ): Work<void>;
  /** As `Evaluator.score`. */
  score(trainer: Trainer, data: Dataset, batchSize: number): Work<Scores>;
}

/** Runs an agent's updates on a device, many at a time. Whenever it is idle, the host holds all of the agent. */
export interface UpdateAccelerator {
  /** Whether the agent owes enough updates to be worth a visit to the device. */
  readonly isDue: boolean;
  /** Makes all the updates that the agent owes. */
  catchUp(): Promise<void>;
}
