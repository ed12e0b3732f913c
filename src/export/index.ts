/**
 * ONNX, MetaTrader, and the original MQL5 library's files.
 *
 * @module candlenet/export
 */

export { type OnnxOptions, toOnnx } from "./onnx.ts";
export { importOriginal, inspectOriginal, type OriginalNetwork, type OriginalOptions } from "./original.ts";
export { importSet, readSet, type SetInput } from "./set.ts";
export { type Exported, type ExportFormat, type ExportOptions, exportTrader } from "./trader.ts";
