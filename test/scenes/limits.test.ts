import { expect, test } from 'vitest';
import { html, inbox, inLayout, text, textsFor } from './render.ts';

const list = Array(500).fill(1);
const DOUBLING = '{% for a in (1..60) %}{% capture s %}{{ s }}{{ s }}{% endcapture %}{% endfor %}';

test.each([
  '{% for a in (1..999999999) %}x{% endfor %}',
  '{% assign s = "xx" %}{% for a in (1..60) %}{% assign s = s | append: s %}{% endfor %}',
  `{% capture s %}xx{% endcapture %}${DOUBLING}{{ s }}`,
  `{% capture s %}{{ list }}{% endcapture %}${DOUBLING}`,
  `{% for a in (1..100000) %}{% capture s %}${'x'.repeat(1000)}{% endcapture %}{% endfor %}`,
  '{% assign a = list %}{% for i in (1..25) %}{% assign a = a | push: a %}{% endfor %}{{ a | join: "" | size }}',
  '{% assign b = list %}{% for i in (1..5000) %}{% assign b = "" | split: "" | push: b %}{% endfor %}{{ b | json: 10 | size }}',
  '{% assign s = "é%" %}{% for i in (1..200) %}{% assign s = s | url_encode | base64_encode %}{% endfor %}',
  '{{ 1804147200 | date: "%999999999d" | size }}',
])('%s is stopped at the memory limit', async (source) => {
  for (const render of [text, html]) await expect(render(source, { list })).rejects.toThrow('more memory');
});

test('a number cannot grow without end, nor a partial call itself', async () => {
  const squaring = '{% assign n = 3 %}{% for i in (1..40) %}{% assign n = n | times: n %}{% endfor %}';
  await expect(text(squaring)).rejects.toThrow('more than 100 digits');
  const parts = { 'partial/a': { source: "{% render 'a' %}" } };
  await expect(textsFor("{% render 'a' %}", {}, [{}], { parts })).rejects.toThrow('nests partials more than 10 deep');
});

test('text that comes to more than its field takes is refused', async () => {
  await expect(text('{% for a in list %}{{ list }}{% endfor %}', { list })).rejects.toThrow(
    'more than 32000 characters',
  );
});

test('CSS that would be copied without end is not inlined', async () => {
  const many = { html: '{% for i in (1..3000) %}<b>x</b>{% endfor %}' };
  const long = `<style>b{a:${'x'.repeat(90_000)}}</style>{{ content }}`;
  await expect(inLayout(many, {}, long)).rejects.toThrow('templates.email.html: needs more memory');
  const doubling = Array.from({ length: 30 }, (_, n) => `--a${n + 1}:var(--a${n}) var(--a${n});`).join('');
  const layout = `<style>b{--a0:x;${doubling}color:var(--a30)}</style>{{ content }}`;
  expect((await inLayout({ html: '<b>x</b>' }, {}, layout)).html).toContain('color: var(--a30)');
});

test('Markdown that is too long is refused under its own name', async () => {
  for (const lines of [20_000, 100_000]) {
    await expect(inLayout({ markdown: '{% for i in (1..lines) %}- *a* b\n{% endfor %}' }, { lines })).rejects.toThrow(
      'templates.email.markdown: comes to more than 300000 characters',
    );
  }
});

test('a long run of blanks in code is refused for its length', async () => {
  const template = { title: 't', contentType: 'markdown', body: '`{{ a }}`' };
  await expect(inbox(template, { a: `${' '.repeat(500_000)}x` })).rejects.toThrow('more than 32000 characters');
});

// They are one version of a scene, so all but the first meet the shorter limit.
test.each([
  '{% assign a = (1..100000) %}{{ a | where_exp: "x", "a contains 0" | size }}',
  '{% for a in list %}{% for b in list %}{% for c in list %}{% for d in list %}{% endfor %}{% endfor %}{% endfor %}{% endfor %}',
  '{{ blanks | replace: " ", "                    " | split: " " | size }}',
])('%s is stopped at the time limit, and the next template is unharmed', async (source) => {
  const data = { list, blanks: `a${' '.repeat(30_000)}b` };
  await expect(textsFor(source, data, [{}], { version: 'slow' })).rejects.toThrow('time limit');
  expect(await text('{% for a in (1..3) %}{{ a }}{% endfor %}')).toBe('123');
});

test('a template that is stopped in the middle of a division leaves the arithmetic of others alone', async () => {
  const source = '{% for i in (1..500000) %}{% assign rest = a | modulo: b %}{% endfor %}';
  const data = { a: '7'.repeat(99), b: `0.${'3'.repeat(90)}1` };
  for (let turn = 0; turn < 4; turn++) {
    await expect(textsFor(source, data, [{}], { version: 'slow' })).rejects.toThrow('time limit');
  }
  expect(await text('{{ 19.99 | divided_by: 2 }} {{ 2.5 | round }}')).toBe('9.995 3');
});
