/**
 * Windowed datasets for supervised learning.
 *
 * @module candlenet/datasets
 */

export {
  type CandleDataset,
  type CandleDatasetOptions,
  type CandleDatasets,
  type CandleTarget,
  candleDatasets,
  latestWindow,
  type WindowRecipe,
} from "./candle-datasets.ts";
export { samplesOf, type WindowOptions, windowDataset } from "./windows.ts";
