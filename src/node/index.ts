/**
 * Reading and atomically writing files on Node.
 *
 * @module candlenet/node
 */

export { loadCandles, readCandleFile } from "./candles.ts";
export { type FilePath, readBytes, writeFileAtomically } from "./files.ts";
export { loadModel, saveModel } from "./models.ts";
