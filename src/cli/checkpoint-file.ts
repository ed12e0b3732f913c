import { rename } from "node:fs/promises";
import { parseFile, writeFileAtomically } from "../node/files.ts";
import { isUnfinished } from "../rl/trading/run.ts";
import { readContainer } from "../serialize/read-container.ts";

/** It is checked here, so that a complaint names the file. */
export function loadCheckpoint(path: string): Promise<Uint8Array> {
  return parseFile(path, (bytes) => {
    readContainer(bytes, ["icm"]);
    return bytes;
  });
}

/** Saves a run's checkpoints. A new run first moves an interrupted one aside, so that forgetting `--resume` loses nothing. */
export async function checkpointWriter(path: string, isResumed: boolean) {
  const interrupted = !isResumed && (await parseFile(path, isUnfinished).catch(() => false));
  const aside = path.replace(/\.icm$/, ".interrupted.icm");
  let moving: Promise<void> | undefined;
  return {
    warnings: interrupted ? [`An interrupted run was moved to ${aside}. To go on with it, add --resume ${aside}.`] : [],
    async write(checkpoint: Uint8Array): Promise<void> {
      if (interrupted) moving ??= rename(path, aside);
      await moving;
      await writeFileAtomically(path, checkpoint);
    },
  };
}
