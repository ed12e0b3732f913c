export { type OnnxOptions, toOnnx } from "./onnx.ts";
