import type { OutsideChannel } from '../../lambdas/contract/vocabulary.ts';
import type { Activity } from './backend.ts';
import type { Words } from './words.ts';

const SWITCHED = ['email', 'sms', 'app_push'] as const;

const OrderLines = ({ t }: { t: Words }) => (
  <dl>
    <dt>{t.teapot}</dt>
    <dd>$30.00</dd>
    <dt>{t.tea}</dt>
    <dd>$12.00</dd>
    <dt class="total">{t.total}</dt>
    <dd class="total">$42.00</dd>
  </dl>
);

/** Where the inbox's items lead: an order, or the coupons. */
export function LinkedPage({ t, path }: { t: Words; path: string }) {
  const [, , order] = path.split('/');
  return (
    <section class="linked">
      <h2>{order ? `${t.orderNo} ${order}` : t.coupons}</h2>
      {order ? <OrderLines t={t} /> : <p>{t.couponText}</p>}
      <a href="/">{t.back}</a>
    </section>
  );
}

export function Order({ t, act }: { t: Words; act(action: string): void }) {
  return (
    <section>
      <h2>{t.order}</h2>
      <OrderLines t={t} />
      <button type="button" class="pay" onClick={() => act('pay')}>
        {t.pay}
      </button>
      <h2>{t.others}</h2>
      <div class="others">
        {(['ship', 'coupon', 'announce', 'notice'] as const).map((action) => (
          <button key={action} type="button" onClick={() => act(action)}>
            {t[action]}
          </button>
        ))}
      </div>
    </section>
  );
}

export function Received({ t, locale, messages }: { t: Words; locale: string; messages: Activity['messages'] }) {
  return (
    <section aria-labelledby="received">
      <h2 id="received">{t.received}</h2>
      {!messages.length && <p class="hint">{t.nothing}</p>}
      <ul class="messages" aria-live="polite">
        {messages.map(({ messageId, channel, provider, to, subject, text, at }) => (
          <li key={messageId}>
            <div class="line">
              <span class={`tag ${channel}`}>{t.channels[channel]}</span>
              <small title={provider}>{to}</small>
              <small>{new Date(at).toLocaleTimeString(locale, { timeStyle: 'short' })}</small>
            </div>
            {subject && <strong>{subject}</strong>}
            <p>{text?.replace(/\n+/g, ' ')}</p>
          </li>
        ))}
      </ul>
    </section>
  );
}

type ShownDelivery = NonNullable<Activity['last']>['deliveries'][number];

function outcomeOf({ status, reason = '', attempts }: ShownDelivery): string {
  if (status === 'pending' && attempts.length) return 'retrying';
  return ['opted_out', 'no_address'].includes(reason) ? reason : status;
}

export function Providers(props: { t: Words; activity: Activity; turn(channel: OutsideChannel, on: boolean): void }) {
  const { t, activity, turn } = props;
  const { down, last } = activity;
  return (
    <section aria-labelledby="providers">
      <h2 id="providers">{t.providers}</h2>
      {SWITCHED.map((channel) => {
        const on = !down.includes(channel);
        return (
          <label key={channel} class="line">
            {t.channels[channel]}
            <input type="checkbox" role="switch" aria-checked={on} checked={on} onChange={() => turn(channel, !on)} />
          </label>
        );
      })}
      <p class="hint">{t.hint}</p>
      <h2>{t.route}</h2>
      <p class="hint">{last ? <code>{`${last.scene} ${last.bizId}`}</code> : t.noEvent}</p>
      <ul>
        {last?.deliveries.map((delivery) => {
          const outcome = outcomeOf(delivery);
          return (
            <li key={delivery.channel} class="line">
              {t.channels[delivery.channel]} <span class={`tag ${outcome}`}>{t.statuses[outcome] ?? outcome}</span>
            </li>
          );
        })}
      </ul>
    </section>
  );
}
