import { CandleError, quote } from "./options.ts";
import type { Cell, Table } from "./table.ts";

/** How deep inside an API's reply the candles are looked for. */
const DEEPEST_WRAPPING = 4;
/** Later records may add keys, as when the first has no volume. */
const RECORDS_NAMING_COLUMNS = 100;

/** A list of arrays, or of objects, as a table. */
export function recordTable(records: readonly unknown[], format: "json" | "rows"): Table {
  const named = records.slice(0, RECORDS_NAMING_COLUMNS).filter(isObject);
  const names = isObject(records[0]) ? [...new Set(named.flatMap(Object.keys))] : undefined;
  return {
    format,
    names,
    capacity: records.length,
    *rows() {
      for (let number = 1; number <= records.length; number++) {
        const record = records[number - 1];
        if (names && isObject(record)) yield { number, cells: names.map((name) => toCell(record[name])) };
        else if (!names && Array.isArray(record)) yield { number, cells: Array.from(record, toCell) };
        else throw new CandleError(`Row ${number} is ${quote(toCell(record))}; rows must be all arrays or all objects`);
      }
    },
  };
}

/** JSON, or one JSON value a line, as a table. */
export function jsonTable(text: string): Table {
  const isValuePerLine = /^[[{].*[\]}]\r?\n[[{]/.test(text);
  const records = findRecords(parseJson(isValuePerLine ? `[${text.trim().replace(/\n\s*/g, ",\n")}]` : text), 0);
  if (!records) throw new CandleError("The JSON holds no list of candles");
  return recordTable(records, "json");
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (cause) {
    throw new CandleError(`The file is not valid JSON: ${(cause as Error).message}`, { cause });
  }
}

/** Finds candles kept as a list, as one list per column, or as an object keyed by date. */
function findRecords(value: unknown, depth: number): unknown[] | undefined {
  if (typeof value !== "object" || value === null || depth > DEEPEST_WRAPPING) return undefined;
  if (Array.isArray(value) && isRecord(value[0])) return value;
  const entries = Object.entries(value);
  if (entries.length > 0 && entries.every(([key, record]) => /^\d{4}/.test(key) && isRecord(record))) {
    return entries.map(([time, record]) => ({ time, ...record }));
  }
  const columns = entries.filter(([, column]) => Array.isArray(column) && typeof column[0] !== "object");
  if (columns.length >= 5 && columns.every(([, column]) => column.length === columns[0][1].length)) {
    return Array.from(columns[0][1], (_, row) =>
      Object.fromEntries(columns.map(([key, column]) => [key, column[row]])),
    );
  }
  for (const [, inner] of entries) {
    const records = findRecords(inner, depth + 1);
    if (records) return records;
  }
  return undefined;
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function isRecord(value: unknown): boolean {
  return typeof value === "object" && value !== null && Object.keys(value).length >= 4;
}

function toCell(value: unknown): Cell {
  if (typeof value === "number" || typeof value === "string") return value;
  if (value instanceof Date) return value.toJSON() ?? "Invalid Date";
  if (value === null || value === undefined) return "";
  return typeof value === "object" ? "[object]" : String(value);
}
