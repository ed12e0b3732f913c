import { access, constants, realpath, stat } from "node:fs/promises";
import { dirname } from "node:path";

/**
 * Refuses, before any work is done, a path that cannot be written or that is one of the command's inputs.
 * Returns whether a file is there already.
 */
export async function checkOutput(path: string, inputs: readonly string[]): Promise<boolean> {
  const refuse = (reason: string): never => {
    throw new Error(`Cannot write ${path}: ${reason}`);
  };
  const find = (place: string) => stat(place, { bigint: true }).catch(() => undefined);
  const existing = await find(path);
  if (existing?.isDirectory() || /(^|[\\/])$/.test(path)) refuse("it is a folder, or has no file name");
  for (const input of await Promise.all(inputs.map(find))) {
    if (existing && input?.ino === existing.ino && input.dev === existing.dev) refuse("it is an input of this command");
  }
  if (existing) await access(path, constants.W_OK).catch(() => refuse("it is read-only"));
  if (existing && !existing.isFile()) return false;
  // A file is replaced by a draft that is written beside it.
  const folder = dirname(existing ? await realpath(path) : path);
  if (!(await find(folder))?.isDirectory()) refuse(`there is no folder ${folder}`);
  await access(folder, constants.W_OK).catch(() => refuse(`the folder ${folder} is read-only`));
  return existing !== undefined;
}
