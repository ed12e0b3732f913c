import type { Accelerator, EpochPlace } from "../model/accelerator.ts";
import type { BatchRunner } from "../model/batch-runner.ts";
import { CarriedState } from "../model/carried-state.ts";
import { columnsOf, type Dataset, writeBatch } from "../model/dataset.ts";
import type { Work } from "../model/evaluator.ts";
import type { Scores } from "../model/objective.ts";
import type { RowFunction } from "../model/row-function.ts";
import type { Trainer } from "../model/trainer.ts";
import type { Device, FillInputs } from "../runtime/device.ts";
import { Tensor } from "../tensor/tensor.ts";
import { Predictor } from "./predictor.ts";
import { Rounds } from "./rounds.ts";

/** The processor scores the safeguard's batch without a pause, so that must not be one of a GPU's size. */
const MOST_FALLBACK_ROWS = 32;

/** Batches that follow one another, from the sample `start` on. */
interface Stretch {
  readonly data: Dataset;
  readonly order?: Int32Array;
  readonly start: number;
  readonly rows: number;
}

/** Feeds one model's batches to a device. */
export class DeviceAccelerator implements Accelerator {
  readonly device: Device;
  readonly #rounds: Rounds;
  readonly #predictor: Predictor;

  constructor(device: Device) {
    this.device = device;
    this.#rounds = new Rounds(device);
    this.#predictor = new Predictor(this.#rounds);
  }

  predict(prediction: RowFunction, x: Tensor, carried: CarriedState): Promise<Tensor> {
    return this.#predictor.predict(prediction, x, carried);
  }

  *learn(trainer: Trainer, data: Dataset, batchSize: number, order: Int32Array | undefined, place: EpochPlace) {
    while (place.done < data.length) {
      const rows = Math.min(batchSize, data.length - place.done);
      if (rows < batchSize) trainer.carried.keepRows(rows);
      yield this.#learnRound(trainer, { data, order, start: place.done, rows }, place);
    }
  }

  *score({ objective, evaluator }: Trainer, data: Dataset, batchSize: number): Work<Scores> {
    const most = objective.network.stateSlots.length > 0 ? 1 : batchSize;
    const carried = new CarriedState(objective.network);
    const place = { done: 0, totals: objective.names.map(() => 0) };
    while (place.done < data.length) {
      const stretch = { data, start: place.done, rows: Math.min(most, data.length - place.done) };
      yield this.#runRound(evaluator.runner, stretch, carried, place).then(({ stopped }) => {
        if (stopped) Object.assign(place, { done: data.length, totals: place.totals.fill(NaN) });
      });
    }
    return objective.scoresOf(place.totals, data.length);
  }

  /** A step at which the safeguard takes a snapshot is a round of its own, since the host needs the weights before it. */
  async #learnRound(trainer: Trainer, stretch: Stretch, place: EpochPlace): Promise<void> {
    const { data, order, start, rows } = stretch;
    const { safeguard, optimization, runner, steps } = trainer;
    if (safeguard.isDue(steps)) await this.device.synchronize();
    const candidate = trainer.fallbackIfDue(data, start, Math.min(rows, MOST_FALLBACK_ROWS), order);
    const errors = new Map<number, unknown>();
    const fillControls: FillInputs = (inputs, run) => {
      try {
        trainer.writeControls(inputs[inputs.length - 1], optimization.optimizer.coefficients(steps + run), steps + run);
      } catch (error) {
        // A user's schedule failed while earlier steps were under way. They finish, and the guard stops this one.
        errors.set(run, error);
        inputs[0].fill(NaN);
      }
    };
    const most = candidate ? 1 : safeguard.dueAt - steps;
    const { passed, stopped } = await this.#runRound(runner, stretch, trainer.carried, place, most, fillControls);
    optimization.steps += passed;
    if (errors.has(passed)) throw errors.get(passed);
    if (stopped) {
      await this.device.synchronize();
      trainer.fail(data, place.done, rows, order);
    }
    if (candidate) safeguard.offer(candidate, runner.scores[0]);
  }

  /** Runs some whole batches, and adds their scores to `place`. */
  async #runRound(
    runner: BatchRunner,
    { data, order, start, rows }: Stretch,
    carried: CarriedState,
    place: EpochPlace,
    most = Infinity,
    fillControls?: FillInputs,
  ): Promise<{ passed: number; stopped: boolean }> {
    const graph = runner.graphFor(data, rows);
    const state = carried.read(rows);
    const [columns, scores] = [columnsOf(data), runner.scores.length];
    const fill: FillInputs = (inputs, run) => {
      for (const [at, column] of columns.entries()) writeBatch(column, inputs[at], start + run * rows, order);
      if (run === 0) for (const [slot, part] of state.entries()) inputs[columns.length + slot].set(part.data);
      fillControls?.(inputs, run);
    };
    const feedback = state.map((_, slot) => [scores + slot, columns.length + slot] as const);
    const wanted = Math.min(most, Math.floor((data.length - start) / rows));
    const { results, stopped } = await this.#rounds.run(graph, wanted, fill, { feedback });
    for (const outputs of results) {
      runner.scores.set(outputs.slice(0, scores).map(([score]) => score));
      runner.addTo(place.totals, rows);
      place.done += rows;
    }
    if (stopped || state.length === 0) carried.values = undefined;
    else carried.values = state.map(({ shape }, slot) => new Tensor(results[results.length - 1][scores + slot], shape));
    return { passed: results.length, stopped };
  }
}
