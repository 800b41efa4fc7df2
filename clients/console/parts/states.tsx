import type { ComponentChildren } from 'preact';
import { ApiRefusal } from '../api.ts';
import { appearance } from '../appearance.ts';
import type { Loading } from '../loading.ts';
import { describeError } from '../words/problems.ts';
import { t } from '../words/translate.ts';
import { Button } from './button.tsx';
import { Icon, type IconName } from './icon.tsx';

export const Empty = ({ icon = 'tray', title, hint }: { icon?: IconName; title: string; hint?: string }) => (
  <div class="empty">
    <Icon name={icon} />
    <strong>{title}</strong>
    {hint && <p>{hint}</p>}
  </div>
);

export const Note = ({ tone = 'info', children }: { tone?: 'info' | 'warn'; children: ComponentChildren }) => (
  <p class={`note ${tone}`}>{children}</p>
);

function headline({ status }: ApiRefusal): string {
  if (status === 403) return t('This key is not allowed to do that.');
  if (status === 404) return t('Not found.');
  return status >= 500 || status === 429 ? t('The server could not finish this.') : t('This was not accepted.');
}

/** A translation can say less than the API did, so its own words are at hand. */
export const Original = ({ text }: { text: string }) =>
  appearance.language !== 'en' && (
    <details class="original">
      <summary>{t('Original message')}</summary>
      <span lang="en">{text}</span>
    </details>
  );

export const Fault = ({ error, retry }: { error: Error; retry?(): void }) => (
  <div class="note bad" role="alert">
    <Icon name="alert" />
    <span>
      {error instanceof ApiRefusal && <strong>{headline(error)} </strong>}
      {describeError(error)}
      {error instanceof ApiRefusal && error.code && <Original text={error.message} />}
    </span>
    {retry && <Button onClick={retry}>{t('Try again')}</Button>}
  </div>
);

/** Shows the loading and error states. If a refresh fails, what was fetched before stays under the error. */
export function Loaded<T>({ from, children }: { from: Loading<T>; children(data: T): ComponentChildren }) {
  const { data, error, reload } = from;
  return (
    <>
      {error && <Fault error={error} retry={reload} />}
      {data !== undefined && children(data)}
      {data === undefined && !error && (
        <div class="skeleton" role="progressbar" aria-label={t('Loading')}>
          <i />
          <i />
          <i />
        </div>
      )}
    </>
  );
}
