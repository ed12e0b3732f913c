import { BYTES_PER_FLOAT } from "../backends/backend.ts";
import type { GrowingBuffer, Span } from "./buffers.ts";
import type { Linked } from "./link.ts";

/** Encoding a dispatch takes about as long as running a small one, so the device gets work as soon as there is this much. */
const DISPATCHES_PER_SUBMISSION = 192;

/** A stream of commands to a device. */
export class Commands {
  readonly #device: GPUDevice;
  #encoder: GPUCommandEncoder;
  #dispatches = 0;

  constructor(device: GPUDevice) {
    this.#device = device;
    this.#encoder = device.createCommandEncoder();
  }

  copy(source: GrowingBuffer, { start, size }: Span, target: GrowingBuffer, targetStart: number): void {
    const [from, to, bytes] = [start, targetStart, size].map((floats) => floats * BYTES_PER_FLOAT);
    if (size > 0) this.#encoder.copyBufferToBuffer(source.buffer, from, target.buffer, to, bytes);
  }

  /** One run of a program, whose launch table is in the bind group. */
  dispatch({ dispatches, launchSize }: Linked, bindGroup: GPUBindGroup): void {
    const offset = new Uint32Array(1);
    for (let next = 0; next < dispatches.length; ) {
      const pass = this.#encoder.beginComputePass();
      for (; next < dispatches.length && this.#dispatches < DISPATCHES_PER_SUBMISSION; next++, this.#dispatches++) {
        const { pipeline, grid } = dispatches[next];
        offset[0] = next * launchSize * BYTES_PER_FLOAT;
        pass.setPipeline(pipeline);
        pass.setBindGroup(0, bindGroup, offset, 0, 1);
        pass.dispatchWorkgroups(grid[0], grid[1]);
      }
      pass.end();
      if (this.#dispatches === DISPATCHES_PER_SUBMISSION) this.submit();
    }
  }

  submit(): void {
    this.#device.queue.submit([this.#encoder.finish()]);
    this.#encoder = this.#device.createCommandEncoder();
    this.#dispatches = 0;
  }
}
