import { redraw } from '../redraw.ts';
import { t } from '../words/translate.ts';
import { Icon } from './icon.tsx';

let current: { text: string; tone: 'good' | 'bad' } | undefined;
let timer: ReturnType<typeof setTimeout>;

export function dismissToast(): void {
  current = undefined;
  redraw();
}

/** Good news passes, and bad news stays until it is dismissed or replaced. */
export function toast(text: string, tone: 'good' | 'bad' = 'good'): void {
  current = { text, tone };
  clearTimeout(timer);
  if (tone === 'good') timer = setTimeout(dismissToast, 5000);
  redraw();
}

export const Toasts = () => (
  <div class="toasts" role="status">
    {current && (
      <div class={`toast ${current.tone}`}>
        <Icon name={current.tone === 'good' ? 'check' : 'alert'} />
        <span>{current.text}</span>
        <button type="button" class="button quiet square" aria-label={t('Dismiss')} onClick={dismissToast}>
          <Icon name="close" />
        </button>
      </div>
    )}
  </div>
);
