import type { Rejection } from '../../contract/lists.ts';
import type { List } from '../../directory/lists.ts';
import type { Files } from '../../platform/files.ts';
import type { TaskRecipient } from '../task.ts';

export interface ListPart {
  accepted: TaskRecipient[];
  rejected: Rejection[];
}

const pathOf = ({ tenant, id }: List, number: number, half: keyof ListPart) =>
  `lists/${tenant}/${id}/${number}-${half}.json` as const;

export async function savePart(
  files: Files,
  list: List,
  number: number,
  { accepted, rejected }: ListPart,
): Promise<void> {
  await Promise.all([
    files.write(pathOf(list, number, 'accepted'), JSON.stringify(accepted)),
    rejected.length && files.write(pathOf(list, number, 'rejected'), JSON.stringify(rejected)),
  ]);
}

export const readPart = async <H extends keyof ListPart>(files: Files, list: List, number: number, half: H) =>
  JSON.parse((await files.read(pathOf(list, number, half))).toString()) as ListPart[H];

/** Writes a part again as it is, unless an erasure changes it meanwhile. */
export async function rewritePart(files: Files, list: List, number: number): Promise<void> {
  const halves = list.rejected[number] ? (['accepted', 'rejected'] as const) : (['accepted'] as const);
  await Promise.all(halves.map((half) => files.rewrite(pathOf(list, number, half), (text) => text)));
}
