import type { Shape } from "../graph/shape.ts";
import { Layer } from "../layers/layer.ts";
import type { Model } from "../model/model.ts";
import { isPlainObject } from "./json.ts";

/** A layer as plain data: its type beside its options. A layer among the options is described in the same way. */
export interface LayerDescription {
  readonly type: string;
  readonly [option: string]: unknown;
}

/** A model's architecture as plain data. */
export interface ModelDescription {
  /** The shape of one sample, channels last. */
  readonly input: Shape;
  /** By default 0. */
  readonly seed?: number;
  readonly layers: readonly LayerDescription[];
}

/** A model's architecture, without its weights. {@link buildModel} makes a model from it. */
export function describeModel({ inputShape, seed, layers }: Model): ModelDescription {
  return { input: [...inputShape], seed, layers: layers.map(({ layer }) => describeLayer(layer)) };
}

function describeLayer(layer: Layer): LayerDescription {
  const { type } = layer;
  const Parent = Object.getPrototypeOf(layer.constructor);
  const changesParent = Parent.prototype.build && Parent.prototype.build !== layer.build;
  if (typeof type !== "string" || (changesParent && new Parent(layer.options).type === type)) {
    throw new TypeError(`${layer.constructor.name} needs a type of its own, under which it is saved`);
  }
  const describe = (value: unknown): unknown => {
    if (value instanceof Layer) return describeLayer(value);
    if (Array.isArray(value)) return value.map(describe);
    if (!isPlainObject(value)) return value;
    if ("type" in value) throw new TypeError(`${type} cannot have an option named "type", since that names layers`);
    const given = Object.entries(value).filter(([, option]) => option !== undefined);
    return Object.fromEntries(given.map(([name, option]) => [name, describe(option)]));
  };
  return { type, ...(describe(layer.options) as object) };
}
