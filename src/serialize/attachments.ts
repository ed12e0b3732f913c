import type { Model } from "../model/model.ts";
import type { FileKind } from "./container.ts";

/** The kinds of file that hold one model: a network, or the forward or inverse model of curiosity. */
export type ModelKind = Exclude<FileKind, "icm">;

export const MODEL_KINDS: readonly ModelKind[] = ["nnw", "fwd", "inv"];

/** What a file says beside its network. It stays with the loaded model, so that saving it again loses nothing. */
export interface Attachments {
  kind: ModelKind;
  /** Plain JSON data by name. */
  sections: Record<string, unknown>;
}

const attached = new WeakMap<Model, Attachments>();

export function attachmentsOf(model: Model): Attachments {
  const attachments = attached.get(model) ?? { kind: "nnw", sections: {} };
  attached.set(model, attachments);
  return attachments;
}
