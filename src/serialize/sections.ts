import type { GenericSchema } from "valibot";
import type { Model } from "../model/model.ts";
import { attachmentsOf } from "./attachments.ts";
import { toJson } from "./json.ts";
import { parseStored } from "./read-container.ts";

/** A named piece of JSON that is saved and loaded with a model, such as what a trader needs beside its network. */
export interface Section<Value> {
  readonly name: string;
  readonly schema: GenericSchema<unknown, Value>;
}

/** From now on `serialize(model)` includes the value. It is checked as it will be read, so a saved file always loads. */
export function attachSection<Value>(model: Model, section: Section<Value>, value: NoInfer<Value>): void {
  const stored = JSON.parse(toJson(value));
  parseSection(section, stored);
  attachmentsOf(model).sections[section.name] = stored;
}

/** The section that the model was loaded with or given, if any. */
export function readSection<Value>(model: Model, section: Section<Value>): Value | undefined {
  const stored = attachmentsOf(model).sections[section.name];
  return stored === undefined ? undefined : parseSection(section, stored);
}

function parseSection<Value>({ name, schema }: Section<Value>, stored: unknown): Value {
  return parseStored(`The model's ${name} section`, schema, stored);
}
