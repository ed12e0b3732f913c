/** The GPU stopped working. The model has the weights that were last brought back from it, and runs on the processor. */
export class DeviceLostError extends Error {
  override readonly name = "DeviceLostError";

  /** @internal */
  constructor(reason: string) {
    super(
      `The GPU was lost (${reason}). The model keeps the weights that were last brought back from it; ` +
        "predict and save it as usual, or call useWebGpu again",
    );
  }
}
