import type * as z from 'zod';
import type { FilePath } from '../contract/files.ts';
import { type NoticeExport, SMALL_EXPORT } from '../contract/notices.ts';
import { creationId } from '../platform/ids.ts';
import { notFound, Problem } from '../platform/problem.ts';
import type { Needs } from '../platform/services.ts';
import type { Table } from '../platform/table.ts';
import { lapsed } from '../platform/time.ts';
import { LINK_SECONDS } from './archive.ts';
import { extendFile, NEW_FILE, readPart } from './audit-file.ts';
import { type Notice, totalsOf } from './notice.ts';
import { newRound, type Progress, type Round, roundKey, settled, startRound } from './round.ts';
import type { NoticeCall } from './sending.ts';

type Exporting = Needs<'main' | 'files'>;
type Export = z.input<typeof NoticeExport>;

const pathOf = ({ owner, notice, id }: Round): FilePath => `exports/${owner}/${notice}/${id}.csv`;
const isSmall = async (main: Table, notice: Notice) => (await totalsOf(main, notice)).total <= SMALL_EXPORT;

export async function exportAtOnce(main: Table, notice: Notice): Promise<Buffer> {
  const part = (await isSmall(main, notice)) && (await readPart(main, notice, NEW_FILE));
  if (part && !part.next) return part.body;
  const detail = `Above ${SMALL_EXPORT} recipients, POST /v1/notices/${notice.sk}/exports prepares the file.`;
  throw new Problem('conflict', 'export_too_large', detail);
}

export async function startExport(
  services: Exporting & Needs<'queues'>,
  notice: Notice,
  { by, idempotencyKey }: NoticeCall,
) {
  const { main } = services;
  const id = creationId(notice.owner, `export of ${notice.sk}`, idempotencyKey);
  const round = newRound(notice, 'export', id, by);
  if (await main.get(round)) return describeExport(services, notice, id);
  const progress = (await isSmall(main, notice)) ? await exportStep(services, notice, round) : {};
  await startRound(services, { ...round, ...settled(progress) });
  return describeExport(services, notice, id);
}

export async function exportStep(services: Exporting, notice: Notice, round: Round): Promise<Progress> {
  const file = await extendFile(services, notice, pathOf(round), round.file ?? NEW_FILE);
  return file.next ? { file } : { file, done: true };
}

export async function describeExport({ main, files }: Exporting, notice: Notice, id: string): Promise<Export> {
  const round = await main.get<Round>(roundKey(notice, 'export', id));
  if (!round || lapsed(round)) throw notFound('export');
  const url = round.done && (await files.downloadUrl(pathOf(round), LINK_SECONDS, `${notice.sk}.csv`));
  return { id, status: url ? 'ready' : 'preparing', rows: round.file?.rows ?? 0, url };
}
