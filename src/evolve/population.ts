import { requireNumber, requirePositive, show } from "../common/checks.ts";
import type { Random } from "../common/random.ts";

/** The values that every weight may take. */
export interface GeneOptions {
  /** The lowest and the highest. Default `[-1, 1]`. */
  range?: readonly [number, number];
  /** The distance between neighbouring values. Default 0.01. */
  step?: number;
}

/** A set of weights, in the order of `getWeights`, with its fitness. */
export interface Member {
  readonly weights: Float32Array;
  readonly score: number;
}

const SURVIVORS = 64;
/** Random genes are drawn from a wider range and then cut back, since networks with only mild weights seldom act. */
const OVERSHOOT = 1.5;
const CROSSOVER_RATE = 0.25;
const MUTATION_RATE = 0.05;
/** The largest deviation of a mutation, as a share of the range. */
const MUTATION_SIZE = 0.3;

/**
 * The best genomes so far, and the way to breed from them. A child is a good member, some of whose genes move by the
 * difference between two others (as in differential evolution), so steps shrink by themselves as the members agree.
 */
export class Population {
  readonly #random: Random;
  readonly #lowest: number;
  readonly #step: number;
  readonly #steps: number;
  /** Best first. */
  #members: Member[] = [];

  constructor(random: Random, { range = [-1, 1], step = 0.01 }: GeneOptions) {
    const [lowest, highest] = [0, 1].map((end) => requireNumber("Each end of range", range[end], -1e30, 1e30));
    this.#random = random;
    this.#lowest = lowest;
    this.#step = requirePositive("step", step);
    this.#steps = Math.floor((highest - lowest) / step + 1e-9);
    if (this.#steps < 1) throw new RangeError(`range must rise by at least one step of ${step}, but is ${show(range)}`);
  }

  get best(): Member | undefined {
    return this.#members[0];
  }

  /** The allowed value that is nearest. */
  snap(value: number): number {
    const index = Math.round((value - this.#lowest) / this.#step);
    return this.#lowest + this.#step * Math.max(0, Math.min(index, this.#steps));
  }

  /** Fills a genome at random. */
  draw(genome: Float32Array): void {
    const span = this.#steps * this.#step;
    for (let gene = 0; gene < genome.length; gene++) {
      genome[gene] = this.snap(this.#lowest + span * (0.5 + OVERSHOOT * (this.#random.uniform() - 0.5)));
    }
  }

  /** Fills a genome from the members. */
  breed(genome: Float32Array): void {
    const random = this.#random;
    const parent = this.#pick(random.uniform() ** 2);
    const towards = this.#pick(random.uniform() ** 2);
    const away = this.#pick(random.uniform());
    const stride = 0.1 + 0.8 * random.uniform();
    const deviation = Math.max(1, MUTATION_SIZE * this.#steps * random.uniform()) * this.#step;
    const mutationRate = Math.max(MUTATION_RATE, 1 / genome.length);
    for (let gene = 0; gene < genome.length; gene++) {
      let value = parent[gene];
      if (random.uniform() < CROSSOVER_RATE) value += stride * (towards[gene] - away[gene]);
      if (random.uniform() < mutationRate) value += deviation * random.normal();
      genome[gene] = this.snap(value);
    }
  }

  /**
   * Keeps the best of the members and the newcomers. Equal scores mostly mean equal behaviour, so only the newest of
   * them stays: the members remain varied, and drift across plateaus.
   */
  admit(newcomers: readonly Member[]): void {
    const worst = this.#members[SURVIVORS - 1]?.score ?? -Infinity;
    this.#members = [...newcomers.filter(({ score }) => score >= worst), ...this.#members]
      .sort((a, b) => b.score - a.score)
      .filter(({ score }, rank, ranked) => rank === 0 || score !== ranked[rank - 1].score)
      .slice(0, SURVIVORS);
  }

  /** The member at a share of the way from the best to the worst. */
  #pick(share: number): Float32Array {
    return this.#members[Math.floor(share * this.#members.length)].weights;
  }
}
