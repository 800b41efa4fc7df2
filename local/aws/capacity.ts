import { isDeepStrictEqual } from 'node:util';
import type { AttributeValue } from 'aws-lambda';
import { chunks } from '../meter.ts';

/** An item in DynamoDB's wire format. */
export type WireItem = Record<string, AttributeValue>;

/** An item's entry in one index. */
export interface IndexEntry {
  key: string;
  item: WireItem;
}

const sum = <T>(list: T[], size: (each: T) => number) => list.reduce((total, each) => total + size(each), 0);
const textSize = (text: string) => Buffer.byteLength(text);
const binarySize = (base64: string) => Buffer.byteLength(base64, 'base64');
const numberSize = (number: string) => 1 + Math.ceil(number.replace(/e.*|\D/gi, '').replace(/^0+|0+$/g, '').length / 2);

function valueSize({ S, N, B, SS, NS, BS, L, M }: AttributeValue): number {
  if (S !== undefined) return textSize(S);
  if (N !== undefined) return numberSize(N);
  if (B !== undefined) return binarySize(B);
  if (L) return 3 + L.length + sum(L, valueSize);
  if (M) return 3 + Object.keys(M).length + itemSize(M);
  if (SS) return sum(SS, textSize);
  if (NS) return sum(NS, numberSize);
  return BS ? sum(BS, binarySize) : 1;
}

/** Bytes as DynamoDB counts them. dynalite counts characters, which makes Chinese text a third of its size. */
export function itemSize(item: WireItem = {}): number {
  return sum(Object.entries(item), ([name, value]) => textSize(name) + valueSize(value));
}

export function writeUnits(before?: WireItem, after?: WireItem): number {
  return chunks(Math.max(itemSize(before), itemSize(after)), 1);
}

/** An untouched entry is free, and one whose key changes is a delete and a put. */
export function indexWriteUnits(before?: IndexEntry, after?: IndexEntry): number {
  if (before?.key !== after?.key) return (before ? writeUnits(before.item) : 0) + (after ? writeUnits(after.item) : 0);
  return isDeepStrictEqual(before?.item, after?.item) ? 0 : writeUnits(before?.item, after?.item);
}

/** One read of these items together: their sizes are added up, then rounded. */
export function readUnits(items: (WireItem | undefined)[], consistent = false): number {
  return chunks(sum(items, itemSize), 4) / (consistent ? 1 : 2);
}
