export { type OnnxOptions, toOnnx } from "./onnx.ts";
export { importOriginal, inspectOriginal, type OriginalNetwork, type OriginalOptions } from "./original.ts";
