import { shown } from './report.ts';
import { order, range, userId, withRig } from './rig.ts';

const COUNT = 2000;
const WAVE = 250;

const mail = (email) => ({ lane: 'transactional', userLimit: false, channels: ['email'], templates: { email } });
const subject = 'Order {{ orderNo }} is paid';
const scenes = {
  plain: mail({
    subject,
    html: '<p>Order {{ orderNo }} has been paid in full, and we will write again when it ships.</p>',
  }),
  branded: mail({
    subject,
    markdown: `# Thank you
Order **{{ orderNo }}** was paid on {{ paidAt | date: "long", user.timezone }}.

| Item | Quantity | Amount |
|---|--:|--:|
{% for item in items %}
| {{ item.name }} | {{ item.quantity }} | {{ item.price | times: item.quantity | money: "EUR" }} |
{% endfor %}

[View your order](https://shop.example.com/orders/{{ orderNo }})`,
  }),
};

/** No two messages have the same values. */
function withItems(message, count: number) {
  const n = Number(message.bizId.slice(1));
  const items = range(count).map((line) => ({
    name: `Stoneware mug ${n}-${line}`,
    quantity: 1 + ((n + line) % 4),
    price: ((n * 37 + line) % 9000) / 100,
  }));
  return { ...message, data: { ...message.data, items, paidAt: new Date(1.8e12 + n * 61_000).toISOString() } };
}

/** The three take turns, so that a busy moment slows them alike. */
export const email = () =>
  withRig({}, async ({ tenant, put, measure }) => {
    const shop = await tenant('shop', COUNT, { scenes, accounts: true });
    const brand = { logoUrl: 'https://shop.example.com/logo.png', color: '#0b6b5d', address: '1 Example Street' };
    await shop.api.ok('PATCH', '/v1/tenant', { name: 'Shop', brand });
    const kinds = {
      plain: (n) => [shop.id, 'plain', order(userId(n))],
      'ten line items': (n) => [shop.id, 'branded', withItems(order(userId(n)), 10)],
      '1 to 19 line items': (n) => [shop.id, 'branded', withItems(order(userId(n)), 1 + (n % 19))],
    };
    const cpuMs = {};
    for (const wave of range((2 * COUNT) / WAVE)) {
      const turns = Object.entries(kinds);
      for (const [kind, event] of wave % 2 ? turns.toReversed() : turns) {
        const used = await measure(() => put(range(WAVE).map((n) => event((wave * WAVE + n) % COUNT))));
        // The first half warms the functions.
        if (wave * WAVE >= COUNT) cpuMs[kind] = (cpuMs[kind] ?? 0) + used.cpuMs / COUNT;
      }
    }
    const { plain, ...branded } = cpuMs;
    return Object.entries(branded).map(([kind, each]) => ({
      measure: `CPU for a branded email with ${kind}, to a plain one`,
      value: each / plain,
      unit: '×',
      target: 1.5,
      note: `${shown(each, 'ms')} against ${shown(plain, 'ms')}`,
    }));
  });
