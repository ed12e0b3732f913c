import { zeros } from "../tensor/functions.ts";
import type { Tensor } from "../tensor/tensor.ts";
import type { Network } from "./network.ts";

/** The recurrent state of one series of calls, with a row for each sample of the batch. */
export class CarriedState {
  /** One tensor for each of the network's state slots, or nothing before the first call. */
  values: readonly Tensor[] | undefined;
  readonly #network: Network;

  constructor(network: Network) {
    this.#network = network;
  }

  /** The state to start a batch of `rows` from. */
  read(rows: number): readonly Tensor[] {
    const carried = this.values?.[0]?.shape[0] ?? rows;
    if (carried !== rows) {
      throw new RangeError(
        `A stateful model carries the state of ${carried} rows, but the batch has ${rows}; call resetState() first`,
      );
    }
    return this.values ?? this.#network.stateSlots.map(({ shape }) => zeros([rows, ...shape]));
  }
}
