import { requireChoice } from "../common/checks.ts";
import { requireFinite } from "../model/checks.ts";
import { Model } from "../model/model.ts";
import { attachmentsOf, MODEL_KINDS, type ModelKind } from "./attachments.ts";
import { type Arrays, writeContainer } from "./container.ts";
import { describeModel } from "./describe.ts";

/** Settings of {@link serialize}. */
export interface SerializeOptions {
  /** By default that of the file that the model came from, and otherwise `"nnw"`. */
  kind?: ModelKind;
}

/**
 * A model as the bytes of a file: its architecture, weights and running statistics, and whatever else the file that it
 * came from held, such as a trader's features and costs. The same model always gives the same bytes.
 *
 * @example
 * const copy = deserialize(serialize(model));
 */
export function serialize(model: Model, options: SerializeOptions = {}): Uint8Array {
  const arrays: Arrays = new Map();
  const content = storeModel(model, "", arrays);
  const kind = requireChoice("kind", options.kind ?? attachmentsOf(model).kind, MODEL_KINDS);
  return writeContainer({ kind, content, arrays });
}

/** Adds a model's variables to `arrays`, with a prefix to their names, and returns the rest of it as plain data. */
export function storeModel(model: Model, prefix: string, arrays: Arrays): object {
  if (!(model instanceof Model)) throw new TypeError("Only a model can be saved; a builder makes one with build()");
  for (const [name, { shape, cell }] of model.variables) {
    requireFinite(`The variable ${prefix}${name}`, { data: cell.values, shape });
    arrays.set(prefix + name, { shape, values: cell.values });
  }
  return { model: describeModel(model), sections: attachmentsOf(model).sections };
}
