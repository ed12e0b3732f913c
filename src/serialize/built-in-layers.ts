import { Activation, Softmax } from "../layers/activation.ts";
import { AttentionBlock, MultiHeadAttention } from "../layers/attention.ts";
import { Conv1d } from "../layers/convolution.ts";
import { Dense } from "../layers/dense.ts";
import type { Layer } from "../layers/layer.ts";
import { BatchNorm, LayerNorm } from "../layers/normalization.ts";
import { GRU, LSTM } from "../layers/recurrent.ts";
import { Flatten, Reshape } from "../layers/reshaping.ts";

/** A class of layer, whose constructor takes its options. */
export interface LayerClass {
  new (options: never): Layer;
  /** If given, a description with any other option is refused. */
  readonly optionNames?: readonly string[];
}

export interface LayerEntry {
  readonly Class: LayerClass;
  readonly optionNames?: readonly string[];
}

/** The compiler sees to it that each list is complete. */
function entry<Options extends object>(
  Class: new (options: Options) => Layer<Options>,
  options: Record<keyof NoInfer<Options>, true>,
): LayerEntry {
  return { Class, optionNames: Object.keys(options) };
}

/** A function, so that a bundle which loads no model can drop it, and with it the layers that it does not use. */
export function builtInLayers(): Record<string, LayerEntry> {
  const recurrent = { units: true, returnSequences: true, stateful: true } as const;
  const attention = { heads: true, keySize: true, causal: true } as const;
  return {
    Activation: entry(Activation, { activation: true }),
    AttentionBlock: entry(AttentionBlock, { ...attention, feedForward: true, activation: true }),
    BatchNorm: entry(BatchNorm, { momentum: true, epsilon: true }),
    Conv1d: entry(Conv1d, {
      filters: true,
      kernelSize: true,
      stride: true,
      dilation: true,
      padding: true,
      activation: true,
    }),
    Dense: entry(Dense, { units: true, activation: true }),
    Flatten: entry(Flatten, {}),
    GRU: entry(GRU, recurrent),
    LayerNorm: entry(LayerNorm, { epsilon: true }),
    LSTM: entry(LSTM, recurrent),
    MultiHeadAttention: entry(MultiHeadAttention, attention),
    Reshape: entry(Reshape, { shape: true }),
    Softmax: entry(Softmax, {}),
  };
}
