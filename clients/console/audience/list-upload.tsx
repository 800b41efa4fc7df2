import { useEffect, useState } from 'preact/hooks';
import type * as z from 'zod';
import type { ListView, Rejection, ListUpload as Upload } from '../../../lambdas/contract/lists.ts';
import { get, path, reach, send } from '../api.ts';
import { useLoad } from '../loading.ts';
import { Badges } from '../parts/badge.tsx';
import { Field, SelectField } from '../parts/fields.tsx';
import { Facts } from '../parts/layout.tsx';
import { Fault, Loaded, Note } from '../parts/states.tsx';
import { PagedTable } from '../parts/table.tsx';
import { formatNumber } from '../words/format.ts';
import { describeProblem } from '../words/problems.ts';
import { t } from '../words/translate.ts';

const CHARSETS = ['UTF-8', 'GBK', 'Big5', 'Shift_JIS', 'Windows-1252', 'UTF-16'];

/** A file of any size goes straight to the bucket, so there is one way in. */
async function upload(file: File, charset: string): Promise<string> {
  const { id, uploadUrl } = await send<z.output<typeof Upload>>('POST', '/v1/lists/uploads', {
    name: file.name.slice(0, 200),
    charset,
  });
  await reach(uploadUrl, { method: 'PUT', body: file });
  await send('POST', path`/v1/lists/${id}/complete`);
  return id;
}

function Report({ id, onReady }: { id: string; onReady(id: string): void }) {
  const list = useLoad(() => get<ListView>(path`/v1/lists/${id}`), id, {
    poll: ({ status }) => status === 'processing' && 1,
  });
  useEffect(() => {
    if (list.data?.status === 'ready') onReady(id);
  }, [list.data?.status]);
  return (
    <Loaded from={list}>
      {({ status, error, accepted, rejectedCount, columns }) => {
        if (status === 'failed') return <Fault error={new Error(describeProblem(error ?? ''))} />;
        if (status !== 'ready')
          return <Note>{t('Reading the file: {count} rows so far.', { count: accepted + rejectedCount })}</Note>;
        return (
          <>
            <Note tone={rejectedCount ? 'warn' : 'info'}>
              {t('Rows accepted: {accepted}. Rejected: {rejectedCount}.', { accepted, rejectedCount })}
            </Note>
            <Facts of={[[t('Template data'), columns.length > 0 && <Badges of={columns} />]]} />
            {rejectedCount > 0 && (
              <div class="compact stack">
                <PagedTable<Rejection>
                  label={t('Rejected rows')}
                  path={path`/v1/lists/${id}/rejections`}
                  columns={[
                    [t('Row'), ({ row }) => formatNumber(row)],
                    [t('Reason'), ({ reason }) => describeProblem(reason)],
                  ]}
                />
              </div>
            )}
          </>
        );
      }}
    </Loaded>
  );
}

/** `onChange` gets the list's id once it can be sent to, and nothing while it cannot. */
export function ListUpload({ onChange }: { onChange(id?: string): void }) {
  const [picked, setPicked] = useState<{ file?: File; charset: string; turn: number }>({ charset: 'UTF-8', turn: 0 });
  const { file, charset, turn } = picked;
  const uploading = useLoad(async () => (file ? upload(file, charset) : ''), turn, { once: true });
  function pick(change: Partial<typeof picked>) {
    onChange(undefined);
    setPicked({ ...picked, ...change, turn: turn + 1 });
  }
  return (
    <>
      <div class="pairs">
        <Field
          label={t('CSV file')}
          hint={t('A user_id column, optional email and phone, and any others as template data.')}
        >
          {(control) => (
            <input
              {...control}
              type="file"
              accept=".csv,.tsv,.txt"
              onChange={({ currentTarget }) => pick({ file: currentTarget.files?.[0] })}
            />
          )}
        </Field>
        <SelectField
          label={t('Encoding')}
          hint={t('Excel in Chinese saves as GBK.')}
          value={charset}
          options={CHARSETS.map((name) => [name, name])}
          onChange={(next) => pick({ charset: next })}
        />
      </div>
      {file && <Loaded from={uploading}>{(id) => <Report key={id} id={id} onReady={onChange} />}</Loaded>}
    </>
  );
}
