/** Numbers, tables and paragraphs for a terminal. */
import type { Candles } from "../candles/candles.ts";
import { isoTime } from "../candles/tally.ts";

const WIDTH = 100;
const UNDEFINED = "n/a";

export const count = (value: number) => value.toLocaleString("en-US");

export function decimal(value: number | null, digits = 2): string {
  return value?.toLocaleString("en-US", { minimumFractionDigits: digits, maximumFractionDigits: digits }) ?? UNDEFINED;
}

/** Amounts below 1, as when one unit of a currency is traded, keep three figures. */
export function money(value: number | null): string {
  return value && Math.abs(value) < 1 ? value.toLocaleString("en-US", { maximumSignificantDigits: 3 }) : decimal(value);
}

export function percent(share: number | null, digits = 1): string {
  return share === null ? UNDEFINED : `${decimal(100 * share, digits)}%`;
}

export const date = (time: number) => isoTime(time).slice(0, 10);

export const dateSpan = ({ time, length }: Candles) => `${date(time[0])} to ${date(time[length - 1])}`;

/** Lines with the first column aligned left and the others right. */
export function table(rows: readonly (readonly string[])[]): string {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  const pad = (cell: string, column: number) => (column ? cell.padStart(widths[column] + 3) : cell.padEnd(widths[0]));
  return rows.map((row) => row.map(pad).join("").trimEnd()).join("\n");
}

/** Text broken between words to fit the terminal. */
export function paragraph(text: string, indent = ""): string {
  const room = Math.max(20, Math.min(process.stdout.columns || WIDTH, WIDTH) - indent.length);
  const lines = text.match(new RegExp(`\\S.{0,${room - 1}}(?=\\s|$)|\\S+`, "g")) ?? [];
  return lines.map((line) => indent + line).join("\n");
}

/** Sentences under a heading, or nothing if there are none. */
export function section(heading: string, sentences: readonly string[]): string {
  return sentences.length === 0 ? "" : [heading, ...sentences.map((sentence) => paragraph(sentence, "  "))].join("\n");
}

/** Prints a command's result: as JSON if that was asked for, and else as blocks of text with empty lines between. */
export function print(json: boolean | undefined, value: object, blocks: () => readonly string[]): void {
  const text = json ? JSON.stringify(value) : harmless(blocks().filter(Boolean).join("\n\n"));
  process.stdout.write(`${text}\n`);
}

/** For a command whose standard output is data. */
export function printWarnings(warnings: readonly string[]): void {
  for (const warning of warnings) console.error(`warning: ${harmless(warning)}`);
}

/** Text from a file must not steer the terminal. */
export function harmless(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, "?");
}
