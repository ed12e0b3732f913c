export type Activation = "tanh" | "sigmoid" | "relu" | "leakyRelu";

/** A candlenet layer's class name and options. */
export type Layer =
  | { type: "Dense"; units: number; activation?: Activation }
  | { type: "Conv1d"; filters: number; kernelSize: number; stride: number; activation?: Activation }
  | { type: "LSTM"; units: number; returnSequences?: boolean; stateful?: boolean }
  | { type: "AttentionBlock"; heads: number; keySize: number; feedForward: number }
  | { type: "Reshape"; shape: number[] }
  | { type: "BatchNorm" | "Flatten" | "Softmax" };

export interface Workload {
  id: string;
  title: string;
  /** "train" is one step of MSE and Adam. "matmul" multiplies [batch, width] by [width, width] and has no layers. */
  task: "predict" | "train" | "matmul";
  batch: number;
  /** The shape of one sample, channels last. */
  input: number[];
  layers: Layer[];
}

export type Network = Pick<Workload, "input" | "layers">;

export const candleNetwork: Network = {
  input: [4],
  layers: [
    { type: "Dense", units: 4, activation: "tanh" },
    { type: "Dense", units: 5, activation: "tanh" },
    { type: "Dense", units: 3 },
    { type: "Softmax" },
  ],
};

const dense: Network = {
  input: [104],
  layers: [
    { type: "Dense", units: 500, activation: "leakyRelu" },
    { type: "Dense", units: 100 },
  ],
};

const convolution: Network = { input: [256, 16], layers: [{ type: "Conv1d", filters: 32, kernelSize: 3, stride: 1 }] };

const recurrent: Network = { input: [20, 12], layers: [{ type: "LSTM", units: 128 }] };

const attention: Network = {
  input: [20, 64],
  layers: Array<Layer>(2).fill({ type: "AttentionBlock", heads: 4, keySize: 16, feedForward: 256 }),
};

const encoder: Network = {
  input: [249],
  layers: [
    { type: "BatchNorm" },
    { type: "Reshape", shape: [249, 1] },
    { type: "Conv1d", filters: 16, kernelSize: 3, stride: 1, activation: "leakyRelu" },
    { type: "Reshape", shape: [1, 3952] },
    { type: "LSTM", units: 300, stateful: true },
    { type: "Reshape", shape: [300, 1] },
    { type: "Conv1d", filters: 10, kernelSize: 3, stride: 3, activation: "leakyRelu" },
    { type: "Reshape", shape: [1, 1000] },
    { type: "LSTM", units: 100, stateful: true },
    { type: "Reshape", shape: [20, 5] },
    ...Array<Layer>(4).fill({ type: "AttentionBlock", heads: 64, keySize: 16, feedForward: 20 }),
    { type: "Flatten" },
    { type: "Dense", units: 128 },
  ],
};

export const encoderTraining: Workload = { id: "F", title: "agent's encoder", task: "train", batch: 32, ...encoder };

export const workloads: Workload[] = [
  { id: "A", title: "4-4-5-3", task: "predict", batch: 1, ...candleNetwork },
  { id: "A", title: "4-4-5-3", task: "predict", batch: 100_000, ...candleNetwork },
  ...predictAndTrain({ id: "B", title: "dense 104-500-100", batch: 64, ...dense }),
  ...predictAndTrain({ id: "C", title: "conv1d 256×16 → 32", batch: 32, ...convolution }),
  ...predictAndTrain({ id: "D", title: "LSTM 20×12 → 128", batch: 32, ...recurrent }),
  ...predictAndTrain({ id: "E", title: "2 attention blocks 20×64", batch: 32, ...attention }),
  { ...encoderTraining, task: "predict", batch: 1 },
  encoderTraining,
  { id: "G", title: "512³", task: "matmul", batch: 512, input: [512], layers: [] },
];

function predictAndTrain(workload: Omit<Workload, "task">): Workload[] {
  return [
    { ...workload, task: "predict" },
    { ...workload, task: "train" },
  ];
}

export function labelOf({ id, title, task, batch }: Workload): string {
  return `${id}: ${title}, ${task}${task === "matmul" ? "" : `, batch ${batch.toLocaleString("en")}`}`;
}
