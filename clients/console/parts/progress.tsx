import { formatNumber } from '../words/format.ts';

/** With no `total` yet, the bar says only that work is going on. */
export const Progress = ({ label, done, total }: { label: string; done: number; total?: number }) => (
  <div class="progress">
    {total === undefined ? (
      <progress aria-label={label} />
    ) : (
      <progress aria-label={label} value={done} max={total || 1} />
    )}
    <span>
      {formatNumber(done)} / {total === undefined ? '…' : formatNumber(total)}
    </span>
  </div>
);
