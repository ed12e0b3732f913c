import { requireChoice, show } from "../../common/checks.ts";
import type { Bar } from "../candles.ts";
import { atr, cci, ema, type Indicator, type IndicatorDialect, macd, rsi, sma } from "../indicators.ts";
import type { RecipeFeature } from "./recipe.ts";

/** A feature's settings in a recipe. */
export type FeatureSettings = Record<string, number | string>;

/** A kind of feature. */
export interface FeatureDefinition<Settings extends FeatureSettings = FeatureSettings> {
  /** Every setting that a recipe may give, with its default. */
  defaults: Settings;
  /** The indicator that computes the feature with these settings. */
  create(settings: Settings & { dialect: IndicatorDialect }): Indicator;
}

const stateless = (value: (bar: Bar) => number): Indicator => ({
  warmUp: 0,
  start: () => null,
  next: (_, bar) => value(bar),
});

const ofBar = (value: (bar: Bar) => number) => ({ defaults: {}, create: () => stateless(value) });

function define<Settings extends FeatureSettings>(
  defaults: Settings,
  create: FeatureDefinition<Settings>["create"],
): FeatureDefinition<Settings> {
  return { defaults, create };
}

function distanceFrom(average: Indicator): Indicator {
  return { ...average, next: (state, bar) => bar.close - average.next(state, bar) };
}

function relativeVolume({ period }: { period: number }): Indicator {
  const mean = sma({ period });
  return {
    ...mean,
    next(state, bar) {
      const usual = mean.next(state, { ...bar, close: bar.volume });
      return usual === 0 ? 0 : bar.volume / usual - 1;
    },
  };
}

const changeIn = (price: "high" | "low" | "close") =>
  define(
    {},
    (): Indicator<{ last: number | null }> => ({
      warmUp: 1,
      start: () => ({ last: null }),
      next(state, bar) {
        const change = bar[price] - (state.last ?? NaN);
        state.last = bar[price];
        return change;
      },
    }),
  );

/** The built-in features. Clock values are those of the bar's opening time, in UTC. */
export const BUILT_IN_FEATURES = {
  change: changeIn("close"),
  highChange: changeIn("high"),
  lowChange: changeIn("low"),
  body: ofBar(({ open, close }) => close - open),
  bodySize: ofBar(({ open, close }) => Math.abs(close - open)),
  upperShadow: ofBar(({ open, high, close }) => high - Math.max(open, close)),
  lowerShadow: ofBar(({ open, low, close }) => Math.min(open, close) - low),
  shadowBalance: ofBar(({ open, high, low, close }) => open - low - (high - close)),
  closeFromMiddle: ofBar(({ high, low, close }) => close - (high + low) / 2),
  highFromOpen: ofBar(({ open, high }) => high - open),
  lowFromOpen: ofBar(({ open, low }) => low - open),
  direction: ofBar(({ open, close }) => Math.sign(close - open)),
  volume: ofBar(({ volume }) => volume),
  relativeVolume: define({ period: 20 }, relativeVolume),
  hour: ofBar(({ time }) => new Date(time).getUTCHours()),
  weekday: ofBar(({ time }) => new Date(time).getUTCDay()),
  month: ofBar(({ time }) => new Date(time).getUTCMonth() + 1),
  rsi: define({ period: 14 }, rsi),
  cci: define({ period: 14 }, cci),
  atr: define({ period: 14 }, atr),
  macd: define({ fast: 12, slow: 26 }, macd),
  macdSignal: define({ fast: 12, slow: 26, signal: 9 }, (settings) => macd({ ...settings, line: "signal" })),
  smaDistance: define({ period: 20 }, (settings) => distanceFrom(sma(settings))),
  emaDistance: define({ period: 20 }, (settings) => distanceFrom(ema(settings))),
  column: define({ column: "" }, ({ column }) => stateless(({ extra }) => extra?.[column] ?? NaN)),
};

/** The name of a built-in feature. */
export type BuiltInFeature = keyof typeof BUILT_IN_FEATURES;

const definitions = new Map(Object.entries(BUILT_IN_FEATURES) as [string, FeatureDefinition][]);

/**
 * Lets recipes name a feature of your own. A model file holds only the name, so register the feature again wherever
 * the model is loaded. A function serves for a feature that needs only the latest bar.
 *
 * @example
 * registerFeature("range", ({ high, low }) => high - low);
 */
export function registerFeature<Settings extends FeatureSettings>(
  name: string,
  feature: FeatureDefinition<Settings> | ((bar: Bar) => number),
): void {
  if (Object.hasOwn(BUILT_IN_FEATURES, name)) throw new RangeError(`${show(name)} is a built-in feature; rename yours`);
  definitions.set(name, (typeof feature === "function" ? ofBar(feature) : feature) as FeatureDefinition);
}

/** A recipe's entry as an indicator, before its `scale`. */
export function createFeature({ name, settings = {}, perAtr }: RecipeFeature, dialect: IndicatorDialect): Indicator {
  const definition = definitions.get(name);
  if (!definition) {
    const known = [...definitions.keys()].join(", ");
    throw new RangeError(`There is no feature ${show(name)}; call registerFeature first, or use one of ${known}`);
  }
  const allowed = Object.keys(definition.defaults);
  for (const setting of Object.keys(settings)) {
    if (allowed.length === 0) throw new RangeError(`The feature ${name} has no settings, but was given ${setting}`);
    requireChoice(`A setting of the feature ${name}`, setting, allowed);
  }
  const feature = definition.create({ ...definition.defaults, ...settings, dialect });
  return perAtr === undefined ? feature : ratio(feature, atr({ period: perAtr, dialect }));
}

function ratio(above: Indicator, below: Indicator): Indicator<[unknown, unknown]> {
  return {
    warmUp: Math.max(above.warmUp, below.warmUp),
    start: () => [above.start(), below.start()],
    next(states, bar) {
      const value = above.next(states[0], bar);
      const unit = below.next(states[1], bar);
      return unit === 0 && Number.isFinite(value) ? 0 : value / unit;
    },
  };
}
