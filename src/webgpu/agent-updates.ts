import type { UpdateAccelerator } from "../model/accelerator.ts";
import type { Agent } from "../rl/agent.ts";
import type { Device, FillInputs } from "../runtime/device.ts";
import { Rounds } from "./rounds.ts";

/** The agent explores with weights that are at most this many updates old. */
const LONGEST_BLOCK = 100;

/**
 * An agent's updates on a device, in blocks. The agent acts on the processor, where one observation costs no round trip,
 * until it owes a block. No block passes a copy to the target network, so the host makes that copy as it always does.
 */
export class AgentUpdates implements UpdateAccelerator {
  readonly #agent: Agent;
  readonly #device: Device;
  readonly #rounds: Rounds;

  constructor(agent: Agent, device: Device) {
    this.#agent = agent;
    this.#device = device;
    this.#rounds = new Rounds(device);
  }

  get isDue(): boolean {
    return this.#agent.updatesOwed >= this.#nextBlock();
  }

  async catchUp(): Promise<void> {
    const agent = this.#agent;
    while (agent.updatesOwed > 0) {
      const losses = await this.#run(Math.min(agent.updatesOwed, this.#nextBlock()));
      await this.#device.synchronize();
      for (const loss of losses) agent.finishUpdate(loss);
    }
  }

  #nextBlock(): number {
    const { settings, learner } = this.#agent;
    return Math.min(LONGEST_BLOCK, settings.syncEvery - (learner.updates % settings.syncEvery));
  }

  /** Each update's loss. They end early, with NaN, if the guard stops one. */
  async #run(count: number): Promise<number[]> {
    const losses: number[] = [];
    const fill: FillInputs = (inputs, run) => this.#agent.prepareUpdate(inputs, losses.length + run);
    while (losses.length < count) {
      const { results, stopped } = await this.#rounds.run(this.#agent.learner.graph, count - losses.length, fill);
      losses.push(...results.map(([[loss]]) => loss));
      if (stopped) return [...losses, NaN];
    }
    return losses;
  }
}
