// One channel's rendered message, drawn much as its reader will see it.
import type { Preview as Rendered } from '../../../lambdas/contract/operations.ts';
import type { Templates } from '../../../lambdas/contract/templates.ts';
import { type Channel, descriptorOf, isOutsideChannel } from '../../../lambdas/contract/vocabulary.ts';
import { Badge } from '../parts/badge.tsx';
import { Icon } from '../parts/icon.tsx';
import { Facts } from '../parts/layout.tsx';
import { Note } from '../parts/states.tsx';
import { type PlainPhrase, t } from '../words/translate.ts';
import { EmailPreview } from './email-preview.tsx';

export type ChannelResult = NonNullable<Rendered['channels'][Channel]>;
/** The fields that a preview knows how to show, whichever channel has them. */
type PreviewFields = Partial<
  Required<Templates>['in_app'] & {
    templateId: string;
    variables: Record<string, string>;
    page: string;
  }
>;

const Held = ({ templateId, variables = {}, page }: PreviewFields) =>
  templateId ? (
    <div class="message">
      <Facts
        of={[[t("Provider's template id"), templateId], ...Object.entries(variables), [t('Page to open'), page]]}
      />
    </div>
  ) : null;

const Alert = ({ title, body, link, actions }: PreviewFields) => (
  <div class="message alert">
    <Icon name="bell" />
    <div>
      <strong>{title}</strong>
      <p>{body}</p>
      {link && <small>{link}</small>}
      {actions?.map(({ label }, index) => (
        <Badge key={index} tone="info">
          {label}
        </Badge>
      ))}
    </div>
  </div>
);

const WARNINGS = new Map<string, PlainPhrase>([
  ['gmail_clips', 'Gmail clips a message at about 102 kB, which hides its end and any unsubscribe link.'],
  ['no_unsubscribe_link', 'Marketing email should show the unsubscribeUrl link in its body or its layout.'],
  ['no_postal_address', 'Marketing email should show a postal address. Add one to the brand, under Settings.'],
]);

export const Warnings = ({ warnings = [] }: ChannelResult) => (
  <>
    {warnings.map(({ code, detail }) => {
      const phrase = WARNINGS.get(code);
      return (
        <Note key={code} tone="warn">
          {phrase ? t(phrase) : detail}
        </Note>
      );
    })}
  </>
);

export function Message({ channel, content = {}, segments, bytes }: ChannelResult & { channel: Channel }) {
  if (!isOutsideChannel(channel) || descriptorOf(channel).shownAsAlert) return <Alert {...content} />;
  return (
    <>
      {typeof content.subject === 'string' && <EmailPreview {...content} subject={content.subject} bytes={bytes} />}
      {segments && (
        <>
          <p class="message bubble">{String(content.body)}</p>
          <div class="actions muted">
            <Badge tone={segments.segments > 1 ? 'warn' : 'good'}>
              {t('{count} segment|{count} segments', { count: segments.segments })}
            </Badge>
            {t('{count} character|{count} characters', { count: segments.units })} · {segments.encoding}
          </div>
        </>
      )}
      <Held {...content} />
    </>
  );
}
