import { STATES, type StatusTerm, type Tone } from '../words/terms.ts';
import { t } from '../words/translate.ts';

export const Badge = ({ tone = 'plain', children }: { tone?: Tone; children: string }) => (
  <span class={`badge ${tone}`}>{children}</span>
);

export function StateBadge({ state }: { state: StatusTerm }) {
  const [phrase, tone] = STATES[state];
  return <Badge tone={tone}>{t(phrase)}</Badge>;
}

export const Badges = ({ of }: { of: string[] }) => (
  <span class="badges">
    {of.map((text) => (
      <Badge key={text}>{text}</Badge>
    ))}
  </span>
);
