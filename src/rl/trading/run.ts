import crc32 from "crc-32";
import * as v from "valibot";
import { brokerSnapshotSchema } from "../../backtest/paper.ts";
import { sliceCandles } from "../../candles/candles.ts";
import { checkRecipe, type Recipe, recipeSchema } from "../../candles/features/recipe.ts";
import { requireChoice, requireNumber } from "../../common/checks.ts";
import { requireFlag } from "../../layers/options.ts";
import type { Model } from "../../model/model.ts";
import type { Bytes } from "../../serialize/read-container.ts";
import { attachSection, readSection } from "../../serialize/sections.ts";
import type { TrainingSet } from "../../trader/holdout.ts";
import { Agent } from "../agent.ts";
import type { LearnOptions } from "../learn.ts";
import { createAgent } from "./create-agent.ts";
import { REWARDS, TradingEnvironment } from "./environment.ts";
import { PRESET_NAMES, PRESETS, type PresetName } from "./presets.ts";
import { chooseHurdle, type ValidationSlice, validate } from "./selection.ts";

/** What a run is, beside its bars, terms and length. A resumed run keeps these. */
export interface Design {
  /** Default `"compact"`. */
  preset: PresetName;
  /** Default 0. */
  seed: number;
  /** On by default. */
  curiosity: boolean;
  /** Default `"equity"`. */
  reward: (typeof REWARDS)[number];
  /** Values each action by the mean of this worst share of its returns. Default 1, which is neutral to risk. */
  cvar: number;
  /** The last share of the training bars, which chooses the weights. Default 0.2. With 0 the last weights are kept. */
  validation: number;
  /** The features of each bar, in place of the preset's. */
  recipe: Recipe | null;
}

/** One look at the agent during a run. */
export interface Evaluation {
  steps: number;
  /** A running mean of the quantile loss. */
  loss: number | null;
  /** The net profit on the validation bars, if there are any. */
  profit: number | null;
}

const DEFAULT_DESIGN: Design = {
  preset: "compact",
  seed: 0,
  curiosity: true,
  reward: "equity",
  cvar: 1,
  validation: 0.2,
  recipe: null,
};

const RUN_SECTION = {
  name: "run",
  schema: v.object({
    design: v.object({
      ...v.entriesFromList(["seed", "cvar", "validation"], v.number()),
      preset: v.picklist(PRESET_NAMES),
      curiosity: v.boolean(),
      reward: v.picklist(REWARDS),
      recipe: v.nullable(recipeSchema),
    }),
    fingerprint: v.number(),
    steps: v.number(),
    environment: v.object({ bar: v.number(), lastBar: v.number(), broker: brokerSnapshotSchema }),
    history: v.array(v.object({ steps: v.number(), loss: v.nullable(v.number()), profit: v.nullable(v.number()) })),
  }),
};

/** An agent's training on candles, which can be saved between any two steps. */
export class Run {
  readonly design: Design;
  readonly environment: TradingEnvironment;
  readonly agent: Agent;
  /** The steps that the agent will have taken at the end. */
  readonly steps: number;
  readonly history: Evaluation[];
  readonly #slice: ValidationSlice | undefined;
  readonly #evaluateEvery: number;
  readonly #fingerprint: number;

  constructor({ candles, record }: TrainingSet, options: Partial<Design> & { steps?: number; resume?: Bytes }) {
    const resumed = options.resume && Agent.load(options.resume);
    const saved = resumed && readSection(resumed.learner.online, RUN_SECTION);
    if (resumed && !saved)
      throw new RangeError("The checkpoint holds an agent, but not one that was trained on candles");
    const { terms } = record;
    this.#fingerprint = crc32.str(JSON.stringify(terms), crc32.buf(new Uint8Array(candles.close.slice().buffer)));
    if (saved && saved.fingerprint !== this.#fingerprint) {
      throw new RangeError(
        "The checkpoint was made on other bars or terms; resume with the same file, hold-out, size and costs",
      );
    }
    this.design = settleDesign(options, saved?.design);

    const { reward, recipe, validation } = this.design;
    const preset = PRESETS[this.design.preset];
    const layout = { ...preset.layout, ...(recipe && { recipe }) };
    const start = candles.length - Math.round(candles.length * validation);
    const { episodeBars } = preset;
    this.environment = new TradingEnvironment(sliceCandles(candles, 0, start), {
      ...layout,
      trading: terms,
      reward,
      episodeBars,
    });
    this.#slice = start < candles.length ? { candles, start, terms, layout } : undefined;

    // Schedules follow the usual length and not the one asked for, so that a run is the start of every longer one.
    const usualSteps = preset.steps(start);
    this.steps = options.steps ?? saved?.steps ?? usualSteps;
    this.#evaluateEvery = Math.floor(usualSteps / preset.evaluations);
    this.agent = resumed ?? createAgent(this.environment, preset, start, this.design);
    this.history = saved?.history ?? [];
    if (saved) this.environment.restore(saved.environment);
  }

  /** Takes the steps that are left. */
  async learn(control: Pick<LearnOptions, "signal" | "onProgress">): Promise<void> {
    await this.agent.learn(this.environment, {
      ...control,
      steps: Math.max(0, this.steps - this.agent.progress.steps),
      continueEpisode: true,
      evaluateEvery: this.#evaluateEvery,
      evaluate: ({ model }) => {
        const { steps, loss } = this.agent.progress;
        const { profit = null, score = 0 } = this.#slice ? validate(model, this.#slice) : {};
        this.history.push({ steps, loss, profit });
        return score;
      },
    });
  }

  /** The bytes of an `.icm` file. */
  save(): Uint8Array {
    const { design, steps, history } = this;
    const state = { design, steps, history, fingerprint: this.#fingerprint, environment: this.environment.snapshot() };
    attachSection(this.agent.learner.online, RUN_SECTION, state);
    return this.agent.save();
  }

  /** A copy of the network to trade with, and its hurdle. The latest weights compete with the best that were kept. */
  choose(): { model: Model; hurdle: number } {
    const { model: kept, learner, progress } = this.agent;
    if (!this.#slice) return { model: learner.average.clone(), hurdle: 0 };
    const [latest, best] = [validate(learner.average, this.#slice).score, progress.bestScore ?? -Infinity];
    const model = (latest >= best ? learner.average : kept).clone();
    return { model, hurdle: chooseHurdle(model, this.#slice, Math.max(latest, best)) };
  }
}

function settleDesign(options: Partial<Design>, saved: Design | undefined): Design {
  const names = Object.keys(DEFAULT_DESIGN) as (keyof Design)[];
  const base = saved ?? DEFAULT_DESIGN;
  const design = Object.fromEntries(names.map((name) => [name, options[name] ?? base[name]])) as unknown as Design;
  design.recipe &&= checkRecipe(design.recipe);
  for (const name of saved ? names : []) {
    const [given, before] = [design, base].map((each) => JSON.stringify(each[name]));
    if (given !== before) throw new RangeError(`${name} must be as in the checkpoint, ${before}, but is ${given}`);
  }
  requireChoice("preset", design.preset, PRESET_NAMES);
  requireFlag("curiosity", design.curiosity);
  requireNumber("cvar", design.cvar, 0.001, 1);
  requireNumber("validation", design.validation, 0, 0.9);
  return design;
}
