import { diffLines, diffWordsWithSpace } from 'diff';
import type { ComponentChildren } from 'preact';
import { Badge } from '../parts/badge.tsx';
import { t } from '../words/translate.ts';
import { isMap, isSame, namesIn, writeExactly } from './exact-json.ts';

/** How the fields of a scene or a part are shown to a reader. */
export interface FieldWording {
  labelOf(path: string[]): string;
  /** Gives the text of a field that reads better whole than taken apart. */
  textOf?(path: string[], value: unknown): string | undefined;
}

const CONTEXT_LINES = 2;
/** Past this many edits, the whole of both is shown. */
const LIMIT = { maxEditLength: 1000 };

export const asText = ({ textOf }: FieldWording, path: string[], value: unknown) =>
  value === undefined ? '' : (textOf?.(path, value) ?? (typeof value === 'string' ? value : writeExactly(value, 2)));

function changedFields(wording: FieldWording, before: unknown, after: unknown, path: string[] = []): string[][] {
  if (isSame(before, after)) return [];
  const [from = {}, to = {}] = [before, after];
  if (!isMap(from) || !isMap(to) || wording.textOf?.(path, after ?? before) !== undefined) return [path];
  return namesIn(to, from).flatMap((name) => changedFields(wording, from[name], to[name], [...path, name]));
}

const valueAt = (whole: unknown, path: string[]) =>
  path.reduce((value, name) => (isMap(value) ? value[name] : undefined), whole);

const Side = ({ added, children }: { added: boolean; children: ComponentChildren }) => (
  <div class={added ? 'added' : 'removed'}>
    <span class="unseen">{added ? t('Added') : t('Removed')}: </span>
    {children}
  </div>
);

function Replaced({ before, after }: { before: string; after: string }) {
  const words = diffWordsWithSpace(before, after, LIMIT);
  const side = (added: boolean) =>
    words
      ?.filter((word) => (added ? !word.removed : !word.added))
      .map((word, index) => (word.added || word.removed ? <mark key={index}>{word.value}</mark> : word.value));
  return (
    <>
      <Side added={false}>{side(false) ?? before}</Side>
      <Side added>{side(true) ?? after}</Side>
    </>
  );
}

function Unchanged({ text, isFirst, isLast }: { text: string; isFirst: boolean; isLast: boolean }) {
  const lines = text.split(/(?<=\n)/);
  const [head, tail] = [isFirst ? 0 : CONTEXT_LINES, isLast ? 0 : CONTEXT_LINES];
  const count = lines.length - head - tail;
  if (count < 2) return <div>{text}</div>;
  return (
    <>
      {head > 0 && <div>{lines.slice(0, head).join('')}</div>}
      <div class="skipped">{t('{count} unchanged lines', { count })}</div>
      {tail > 0 && <div>{lines.slice(-tail).join('')}</div>}
    </>
  );
}

export function TextDiff({ before, after }: { before: string; after: string }) {
  const ended = (text: string) => text && `${text}\n`;
  const blocks = diffLines(ended(before), ended(after), LIMIT);
  return (
    <div class="diff">
      {blocks?.map(({ value, added, removed }, index) => {
        const [previous, next] = [blocks[index - 1], blocks[index + 1]];
        if (removed && next?.added) return <Replaced key={index} before={value} after={next.value} />;
        if (added && previous?.removed) return null;
        if (!added && !removed) return <Unchanged key={index} text={value} isFirst={!previous} isLast={!next} />;
        return (
          <Side key={index} added={added}>
            {value}
          </Side>
        );
      }) ?? <Replaced before={before} after={after} />}
    </div>
  );
}

/** What differs between two versions, field by field. */
export function Changes({ before, after, wording }: { before: object; after: object; wording: FieldWording }) {
  const changes = changedFields(wording, before, after)
    .map((path) => ({
      path,
      from: asText(wording, path, valueAt(before, path)),
      to: asText(wording, path, valueAt(after, path)),
    }))
    .filter(({ from, to }) => from !== to);
  if (!changes.length) return <p class="muted">{t('No changes')}</p>;
  return (
    <ul class="changes">
      {changes.map(({ path, from, to }) => (
        <li key={path.join('.')}>
          <div class="actions">
            <strong>{wording.labelOf(path)}</strong>
            {!from && <Badge tone="good">{t('Added')}</Badge>}
            {!to && <Badge tone="bad">{t('Removed')}</Badge>}
          </div>
          <TextDiff before={from} after={to} />
        </li>
      ))}
    </ul>
  );
}
