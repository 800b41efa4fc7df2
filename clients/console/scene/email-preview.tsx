import { useState } from 'preact/hooks';
import { Segments } from '../parts/fields.tsx';
import { formatNumber } from '../words/format.ts';
import { t } from '../words/translate.ts';
import { EmailFrame, hasDarkStyles } from './email-frame.tsx';

const WIDTHS = { desktop: 660, phone: 375 };

interface EmailProps {
  subject: string;
  preheader?: string;
  html?: string;
  text?: string;
  bytes?: number;
}

export function EmailPreview({ subject, preheader, html, text, bytes }: EmailProps) {
  const [view, setView] = useState<keyof typeof WIDTHS | 'text'>(innerWidth < WIDTHS.desktop ? 'phone' : 'desktop');
  const [scheme, setScheme] = useState<'light' | 'dark'>('light');
  const framed = html && view !== 'text';
  return (
    <>
      {html && (
        <div class="actions preview-tools">
          <Segments
            label={t('Show as')}
            options={[
              ['desktop', t('Desktop')],
              ['phone', t('Mobile')],
              ['text', t('Text part')],
            ]}
            value={view}
            onChange={(next) => setView(next)}
          />
          {framed && (
            <Segments
              label={t('Colour scheme')}
              options={[
                ['light', t('Light')],
                ['dark', t('Dark')],
              ]}
              value={scheme}
              onChange={(next) => setScheme(next)}
            />
          )}
        </div>
      )}
      <div class={`message email ${framed ? view : ''}`}>
        <header>
          <div>
            <strong>{subject}</strong>
            {preheader && <small>{preheader}</small>}
          </div>
          {bytes !== undefined && (
            <small class="size" title={t('The size of the HTML')}>
              {formatNumber(Math.max(0.1, bytes / 1000), { maximumFractionDigits: 1 })} kB
            </small>
          )}
        </header>
        {framed ? <EmailFrame html={html} width={WIDTHS[view]} dark={scheme === 'dark'} /> : <p>{text}</p>}
      </div>
      {framed && scheme === 'dark' && !hasDarkStyles(html) && (
        <small>{t('This email has no dark styles. Some mail programs will darken it in their own way.')}</small>
      )}
    </>
  );
}
