import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

const executablePath = (process.env.PATH ?? "")
  .split(delimiter)
  .map((folder) => join(folder, "chromium"))
  .find(existsSync);

/** Whether `chromium` is on the PATH. Use it with `describe.skipIf`. */
export const hasChromium = executablePath !== undefined;

export const launchChromium = (args: string[] = []) => chromium.launch({ executablePath, args });
