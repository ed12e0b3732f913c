import { chromium } from "playwright-core";
import { findProgram } from "./programs.ts";

const executablePath = findProgram("chromium");

/** Whether `chromium` is on the PATH. Use it with `describe.skipIf`. */
export const hasChromium = executablePath !== undefined;

export const launchChromium = (args: string[] = []) => chromium.launch({ executablePath, args });
