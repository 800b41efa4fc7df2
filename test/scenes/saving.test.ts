import { expect, test } from 'vitest';
import { tryScene } from '../../lambdas/intake/check-scene.ts';

const settings = { tenant: { id: 'shop' }, shared: {} };
const tried = (body, more = {}) =>
  tryScene(settings, { channels: ['sms'], templates: { sms: { body } }, ...more }).then(
    () => 'saved',
    ({ message }) => message,
  );

test.each([
  'Hi {{ user.name }}',
  '{{ user }} {{ user | upcase }} {{ user | date: "%F" }}',
  '{{ data.user.id }} {{ data.orderNo }}',
  '{{ tenant }} {{ tenant.phone }}',
  '{{ user.id | modulo: 2 }}',
  '{% capture at %}{{ day }}T10:00:00Z{% endcapture %}{{ at | date: "%F" }}',
  '{% assign n = 0 %}{% for i in items %}{% if i.q > 1 %}{% assign n = n | plus: 1 %}{% endif %}{% endfor %}{{ 9 | divided_by: n }}',
  '{% assign best = nil %}{% for i in items %}{% if i.sku == "A" %}{% assign best = i %}{% endif %}{% endfor %}{{ best.name }}',
])('with no example, %s is saved, since some data would do', async (body) => {
  expect(await tried(body)).toBe('saved');
});

test.each([
  ['{% assign c = "EURO" %}{{ 1 | money: c }}', {}, 'is not a currency code'],
  ['{{ user.name }} {{ tenant.brand.url }}', {}, 'tenant.brand.url: is required'],
  ['{{ user.name }}', { example: {} }, 'user.name: is required'],
  [
    '{{ user.attributes.a }}{% assign o = order %}{{ o.no }}',
    { example: { order: {} } },
    'example.order.no: is required',
  ],
])('%s with %j is refused', async (body, more, cause) => {
  expect(await tried(body, more)).toContain(cause);
});
