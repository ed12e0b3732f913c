/** The entry point of a thread that helps with kernels. */
import type { KernelFunction } from "../backends/backend.ts";
import { instantiate } from "../backends/wasm/instantiate.ts";
import { parentPort } from "../workers/host.ts";
import { MODULE_SLOTS, type ModuleMessage, spinWhile, Word, workOnParts } from "./team-protocol.ts";

/** Long enough to bridge the serial stretches inside a step, and the gap between two steps. */
const SPIN_MILLISECONDS = 0.3;

const modules: Record<number, KernelFunction>[] = [];

parentPort<never, ModuleMessage>().onMessage(({ memory, module, serial, thread }) => {
  const words = new Int32Array(memory.buffer);
  const find = () => modules[words[Word.module]][words[Word.function]];
  modules[serial % MODULE_SLOTS] = instantiate(module, memory);
  Atomics.store(words, Word.loaded(thread), serial);

  for (;;) {
    const signal = Atomics.load(words, Word.signal);
    // Only the event loop can deliver the next module.
    if (Atomics.load(words, Word.posted) > serial) return;
    workOnParts(words, thread, find);
    if (spinWhile(words, Word.signal, signal, SPIN_MILLISECONDS)) continue;
    Atomics.add(words, Word.sleepers, 1);
    Atomics.wait(words, Word.signal, signal);
    Atomics.sub(words, Word.sleepers, 1);
  }
});
