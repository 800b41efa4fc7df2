import pMap from 'p-map';
import type * as z from 'zod';
import type { FilePath } from '../contract/files.ts';
import type { ArchiveCheck } from '../contract/notices.ts';
import type { Files } from '../platform/files.ts';
import { Problem } from '../platform/problem.ts';
import type { Needs } from '../platform/services.ts';
import { type AuditFile, sha256 } from './audit-file.ts';
import { describeNotice, type Notice } from './notice.ts';

export const [MANIFEST, RECIPIENTS] = ['manifest.json', 'recipients.csv'];
export const LINK_SECONDS = 900;

export const archivePath = ({ owner, sk }: Notice, name: string): FilePath => `archive/${owner}/${sk}/${name}`;

/** The manifest holds the digests of the recipients' file, and the table holds the digest of the manifest. */
export async function sealArchive({ main, files }: Needs<'main' | 'files'>, notice: Notice, file: AuditFile) {
  const parts = file.parts.map(({ bytes, sha256 }) => ({ bytes, sha256 }));
  const described = await describeNotice(main, { ...notice, status: 'closed' });
  const recipients = { file: RECIPIENTS, rows: file.rows, parts };
  const manifest = JSON.stringify({ format: 1, tenant: notice.owner, notice: described, recipients }, null, 2);
  await files.write(archivePath(notice, MANIFEST), manifest, 'application/json');
  await main.change<Notice>(notice, (now) => now && { ...now, status: 'closed', digest: sha256(manifest) });
}

export async function checkArchive(files: Files, notice: Notice): Promise<z.input<typeof ArchiveCheck>> {
  const { digest } = notice;
  if (!digest) throw new Problem('conflict', 'not_closed', 'A notice has an archive only once it is closed.');
  const altered = await findAltered(files, notice, digest);
  const link = async (name: string) => ({
    name,
    url: await files.downloadUrl(archivePath(notice, name), LINK_SECONDS, `${notice.sk}-${name}`),
  });
  return { intact: !altered.length, digest, altered, files: await Promise.all([MANIFEST, RECIPIENTS].map(link)) };
}

async function findAltered(files: Files, notice: Notice, digest: string): Promise<string[]> {
  const [manifestPath, path] = [archivePath(notice, MANIFEST), archivePath(notice, RECIPIENTS)];
  const manifest = (await files.describe(manifestPath)) && (await files.read(manifestPath));
  // With the manifest in doubt, there is nothing to check the recipients against.
  if (!manifest || sha256(manifest) !== digest) return [MANIFEST];

  const { parts }: AuditFile = JSON.parse(manifest.toString()).recipients;
  let end = 0;
  const ranges = parts.map((part) => {
    end += part.bytes;
    return { start: end - part.bytes, end, sha256: part.sha256 };
  });
  if ((await files.describe(path))?.bytes !== end) return [RECIPIENTS];
  const same = await pMap(ranges, async (range) => sha256(await files.read(path, range)) === range.sha256, {
    concurrency: 6,
  });
  return same.includes(false) ? [RECIPIENTS] : [];
}
