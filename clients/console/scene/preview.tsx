import type { Preview as Rendered } from '../../../lambdas/contract/operations.ts';
import type { Templates } from '../../../lambdas/contract/templates.ts';
import { type Channel, descriptorOf, isOutsideChannel } from '../../../lambdas/contract/vocabulary.ts';
import { send } from '../api.ts';
import { useLoad } from '../loading.ts';
import { Badge } from '../parts/badge.tsx';
import { readObject } from '../parts/fields.tsx';
import { Icon } from '../parts/icon.tsx';
import { Facts } from '../parts/layout.tsx';
import { Empty, Fault, Loaded } from '../parts/states.tsx';
import { t } from '../words/translate.ts';
import { type Draft, definitionOf, templateOf } from './draft.ts';
import { EmailFrame } from './email-frame.tsx';

type ChannelResult = NonNullable<Rendered['channels'][Channel]>;
/** The fields that a preview knows how to show, whichever channel has them. */
type PreviewFields = Partial<
  Required<Templates>['in_app'] & {
    subject: string;
    text: string;
    html: string;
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

const Email = ({ subject, html, text }: PreviewFields) =>
  subject ? (
    <div class="message email">
      <strong>{subject}</strong>
      {html ? <EmailFrame html={html} /> : <p>{text}</p>}
    </div>
  ) : null;

function Message({ channel, content = {}, segments, error }: ChannelResult & { channel: Channel }) {
  if (error) return <Fault error={new Error(error.detail)} />;
  if (!isOutsideChannel(channel) || descriptorOf(channel).shownAsAlert) return <Alert {...content} />;
  return (
    <>
      <Email {...content} />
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

interface PreviewProps {
  draft: Draft;
  channel: Channel;
  locale: string;
  data: string;
}

/** Sends only the template in view, so that another that is half written does not stand in its way. */
export function Preview({ draft, channel, locale, data }: PreviewProps) {
  const template = templateOf(draft, locale, channel) ?? templateOf(draft, '', channel);
  const { lane, digest } = draft;
  const scene = definitionOf({
    ...{ code: '', category: '', lane, digest },
    chains: [[{ channel }]],
    templates: { [channel]: template },
    locales: {},
  });
  const rendering = useLoad(
    async () => {
      if (!template) return {};
      const body = { scene, locale: locale || undefined, data: readObject(t('Sample data'), data) };
      return (await send<Rendered>('POST', '/v1/scenes/preview', body)).channels;
    },
    [scene, locale, data],
    { typing: true },
  );
  return (
    <div class="stage">
      {template ? (
        <Loaded from={{ ...rendering, data: rendering.data?.[channel] }}>
          {(result) => <Message channel={channel} {...result} />}
        </Loaded>
      ) : (
        <Empty
          icon="layers"
          title={t('Nothing to show yet')}
          hint={t('The preview follows the template as you type.')}
        />
      )}
    </div>
  );
}
