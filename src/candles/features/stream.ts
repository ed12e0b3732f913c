import { requireNumber, show } from "../../common/checks.ts";
import { type Bar, barAt, type Candles } from "../candles.ts";
import type { Indicator } from "../indicators.ts";
import { isoTime } from "../tally.ts";
import { createFeature } from "./definitions.ts";
import { checkRecipe, defaultRecipe, type Recipe, recipeColumns } from "./recipe.ts";

/** All that a {@link FeatureStream} remembers, as plain JSON. */
export interface FeatureSnapshot {
  recipe: Recipe;
  bars: number;
  lastTime: number | null;
  states: unknown[];
}

/** A recipe's values for every bar. */
export interface Features {
  /** `[bars, width]`. The first `warmUp` rows are NaN, and all later ones are finite. */
  values: Float32Array;
  width: number;
  warmUp: number;
}

/** Turns closed bars into rows of features, one at a time. Training and live use both go through it. */
export class FeatureStream {
  /** Values in a row. */
  readonly width: number;
  /** How many bars give a row of NaN before the first full row. */
  readonly warmUp: number;
  readonly #features: Indicator[];
  readonly #columns: string[];
  readonly #memory: FeatureSnapshot;

  /** @param snapshot Goes on from where a stream with the same recipe stood. */
  constructor(recipe: Recipe = defaultRecipe, snapshot?: FeatureSnapshot) {
    const checked = checkRecipe(recipe);
    this.#features = checked.features.map((feature) => createFeature(feature, checked.dialect));
    this.#columns = recipeColumns(checked);
    this.width = this.#features.length;
    this.warmUp = Math.max(...this.#features.map(({ warmUp }) => warmUp));
    if (snapshot && !(isSame(snapshot.recipe, checked) && snapshot.states?.length === this.width)) {
      throw new RangeError("The snapshot was not taken from a feature stream with this recipe");
    }
    this.#memory = snapshot
      ? structuredClone(snapshot)
      : { recipe: checked, bars: 0, lastTime: null, states: this.#features.map((feature) => feature.start()) };
  }

  /** Whether the latest row was past the warm-up. */
  get ready(): boolean {
    return this.#memory.bars > this.warmUp;
  }

  /**
   * Takes the next closed bar and writes its row to `target` at `offset`.
   *
   * @returns `target`, which by default is a new row.
   * @throws If the bar is incomplete or not later than the last. The stream is then unchanged.
   */
  push(bar: Bar, target: Float32Array = new Float32Array(this.width), offset = 0): Float32Array {
    this.#check(bar);
    const memory = this.#memory;
    const { features } = memory.recipe;
    memory.bars++;
    memory.lastTime = bar.time;
    let faulty = -1;
    for (let index = 0; index < this.width; index++) {
      target[offset + index] = this.#features[index].next(memory.states[index], bar) * (features[index].scale ?? 1);
      if (!Number.isFinite(target[offset + index])) faulty = index;
    }
    if (!this.ready) return target.fill(NaN, offset, offset + this.width);
    if (faulty < 0) return target;
    const value = target[offset + faulty];
    throw new RangeError(`The feature ${features[faulty].name} is ${value} at ${isoTime(bar.time)}, after its warm-up`);
  }

  /** A copy of the stream's memory, for the constructor. */
  snapshot(): FeatureSnapshot {
    return structuredClone(this.#memory);
  }

  #check(bar: Bar): void {
    const { lastTime, bars } = this.#memory;
    requireNumber("The bar's time", bar.time);
    requireNumber("The bar's open", bar.open);
    requireNumber("The bar's high", bar.high);
    requireNumber("The bar's low", bar.low);
    requireNumber("The bar's close", bar.close);
    if (lastTime !== null && bar.time <= lastTime) {
      throw new RangeError(
        `Each bar must be later than the last, but ${isoTime(bar.time)} follows ${isoTime(lastTime)}`,
      );
    }
    for (const column of this.#columns) {
      const value = bar.extra?.[column];
      if (Number.isFinite(value) || (value !== undefined && bars < this.warmUp)) continue;
      const advice = value === undefined ? "read the candles with it in extra (--extra)" : "fill it in or start later";
      throw new RangeError(`The recipe needs column ${show(column)}, which ${isoTime(bar.time)} lacks; ${advice}`);
    }
  }
}

/** Compares JSON whatever the order of its keys, which a database may change. */
function isSame(a: unknown, b: unknown): boolean {
  if (typeof a !== "object" || typeof b !== "object" || !a || !b) return a === b;
  return Object.keys({ ...a, ...b }).every((key) => isSame(Reflect.get(a, key), Reflect.get(b, key)));
}

/** The rows that a {@link FeatureStream} gives for these bars, bit for bit. */
export function computeFeatures(candles: Candles, recipe: Recipe = defaultRecipe): Features {
  const stream = new FeatureStream(recipe);
  const { width, warmUp } = stream;
  const values = new Float32Array(candles.length * width);
  for (let bar = 0; bar < candles.length; bar++) stream.push(barAt(candles, bar), values, bar * width);
  return { values, width, warmUp };
}
