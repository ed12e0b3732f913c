/** The flags that several commands share. Each is named after the library's option, which checks its range. */
import { Command, InvalidArgumentError, Option } from "commander";
import type { TradingOptions } from "../backtest/terms.ts";
import { configure } from "../runtime/settings.ts";
import { DEFAULT_HOLDOUT } from "../trader/holdout.ts";

/** The flags that every command has. */
export interface CommonFlags {
  json?: boolean;
  threads?: number;
}

/** The flags of {@link addTrainingFlags}. */
export interface TrainingFlags {
  out?: string;
  seed?: number;
  holdout?: number;
}

export function toNumber(text: string): number {
  if (text.trim() !== "" && Number.isFinite(Number(text))) return Number(text);
  throw new InvalidArgumentError("It must be a number, such as 2 or 0.5.");
}

export function numberFlag(flags: string, description: string): Option {
  return new Option(flags, description).argParser(toNumber);
}

/** Adds flags under a heading of their own in the help. */
export function addFlags(command: Command, heading: string, flags: readonly Option[]): void {
  for (const flag of flags) command.addOption(flag.helpGroup(heading));
}

/** The flags that `groups` would add to a command. */
export function flagsOf(...groups: ((command: Command) => void)[]): readonly Option[] {
  const holder = new Command();
  for (const addGroup of groups) addGroup(holder);
  return holder.options;
}

/** A command with `--json`, and the flags that `groups` add. */
export function createCommand(name: string, description: string, ...groups: ((command: Command) => void)[]): Command {
  const command = new Command(name).description(description).option("--json", "print one JSON value and nothing else");
  for (const addGroup of groups) addGroup(command);
  return command;
}

export function addThreadsFlag(command: Command): void {
  command
    .addOption(numberFlag("--threads <n>", "how many threads may work (default: one for each core)"))
    .hook("preAction", () => void configure({ threads: command.opts().threads }));
}

export function addTrainingFlags(command: Command): void {
  addFlags(command, "Training:", [
    new Option("--out <model>", "where to save the model (default: named after the file, in this folder)"),
    numberFlag("--seed <n>", "the same seed gives the same model (default: 0)"),
    numberFlag("--holdout <share>", `the last share of bars, never trained on (default: ${DEFAULT_HOLDOUT})`),
  ]);
}

const tradingFlags = () => [
  numberFlag("--deposit <money>", "the opening balance (default: 10000)"),
  numberFlag("--units <n>", "the size of a trade (default: worth the deposit)").conflicts("lots"),
  numberFlag("--lots <n>", "the size of a trade in lots"),
  numberFlag("--contract-size <units>", "units in a lot (default: 100000)"),
  new Option("--conversion <rate>", 'account money for a unit of the quote currency, or "base" (default: 1)').argParser(
    (text) => (text === "base" ? text : toNumber(text)),
  ),
  numberFlag("--leverage <n>", "a position's value over its margin (default: 100)"),
  numberFlag("--stop-out-level <percent>", "the margin level at which all is closed (default: 50)"),
  numberFlag("--spread <price>", "a fixed spread in price units (default: the file's, or an estimate)"),
  numberFlag("--point <price>", "one point of the file's spread column (default: from the digits)"),
  numberFlag("--commission-rate <share>", "a share of the traded value, each side"),
  numberFlag("--commission-per-lot <money>", "money for each lot, each side"),
  numberFlag("--slippage <price>", "price units lost on each fill"),
  numberFlag("--swap-long <price>", "price units that a long earns each night; negative is a charge"),
  numberFlag("--swap-short <price>", "the same for a short"),
  numberFlag("--stop-loss <price>", "a distance from the entry, in price units"),
  numberFlag("--take-profit <price>", "a distance from the entry, in price units"),
];

export function addTradingFlags(command: Command): void {
  addFlags(command, "Size and costs:", tradingFlags());
}

/** The flags of {@link addTradingFlags} among all of a command's. */
export function tradingOptions(flags: object): TradingOptions {
  const names = tradingFlags().map((flag) => flag.attributeName());
  return Object.fromEntries(Object.entries(flags).filter(([name]) => names.includes(name)));
}
