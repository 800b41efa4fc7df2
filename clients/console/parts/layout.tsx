import type { ComponentChildren } from 'preact';
import { useEffect } from 'preact/hooks';
import { formatNumber, formatTime } from '../words/format.ts';
import { Icon } from './icon.tsx';

interface Titled {
  title: string;
  hint?: string;
  actions?: ComponentChildren;
  children?: ComponentChildren;
}

export function Page({ title, hint, actions, back, children }: Titled & { back?: [href: string, label: string] }) {
  useEffect(() => {
    document.title = `${title} · Belfry`;
  }, [title]);
  return (
    <>
      <header class="page-head">
        <div>
          {back && (
            <a class="back" href={back[0]}>
              <Icon name="back" />
              {back[1]}
            </a>
          )}
          <h1>{title}</h1>
          {hint && <p>{hint}</p>}
        </div>
        {actions && <div class="actions">{actions}</div>}
      </header>
      {children}
    </>
  );
}

export const Card = ({ title, hint, actions, children }: Partial<Titled>) => (
  <section class="card">
    {title && (
      <header>
        <div>
          <h2>{title}</h2>
          {hint && <p class="muted">{hint}</p>}
        </div>
        {actions && <div class="actions">{actions}</div>}
      </header>
    )}
    {children}
  </section>
);

/** Named values. One that is absent is left out. */
export const Facts = ({ of }: { of: [name: string, value: ComponentChildren][] }) => (
  <dl class="facts">
    {of
      .filter(([, value]) => value || value === 0)
      .map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
  </dl>
);

export const Figures = ({ of }: { of: [name: string, value: number | string, mark?: string][] }) => (
  <dl class="figures">
    {of.map(([name, value, mark]) => (
      <div key={name}>
        <dt class={mark && `marked ${mark}`}>{name}</dt>
        <dd>{typeof value === 'number' ? formatNumber(value) : value}</dd>
      </div>
    ))}
  </dl>
);

export const when = (time?: string, timeStyle: 'short' | 'medium' = 'short') =>
  time && <time dateTime={time}>{formatTime(time, { dateStyle: 'medium', timeStyle })}</time>;

export const Json = ({ value }: { value: unknown }) => <pre class="json">{JSON.stringify(value, null, 2)}</pre>;
