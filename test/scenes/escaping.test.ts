import * as fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { describe, expect, test } from 'vitest';
import { AWKWARD_TEXT, email, html, inbox, inLayout, text, unescaped } from './render.ts';

const holds = (check) => fc.assert(fc.asyncProperty(AWKWARD_TEXT, check), { seed: 1, numRuns: 300 });
const link = async (source, data) => (await inbox({ title: 't', link: source }, data)).link;
const markdown = async (body, data) => (await inbox({ title: 't', body, contentType: 'markdown' }, data)).body;

describe('in a link', () => {
  test.each([
    ['/orders/{{ v }}', '../account', '/orders/..%2Faccount'],
    ['/find?q={{ v }}#top', 'a&b=c #1', '/find?q=a%26b%3Dc%20%231#top'],
    ['/find?q={{ v | url_encode }}', 'a b&', '/find?q=a+b%26'],
    ['{% assign q = v | url_encode | replace: "+", "%20" %}/find?q={{ q }}', 'a b', '/find?q=a%20b'],
    ['{% capture u %}/orders/{{ v }}{% endcapture %}{{ u }}', 'a/b', '/orders/a%2Fb'],
    ['/{{ v | raw }}', 'orders/1', '/orders/1'],
    ['{{ v }}', 'https://example.com/a?b=c', 'https://example.com/a?b=c'],
    ['{{ v }}/x', 'https://example.com/a', 'https://example.com/a/x'],
    ['https://example.com{{ v }}', '/orders/1?a=b', 'https://example.com/orders/1?a=b'],
    ['https://{{ v }}.example.com/', 'tea', 'https://tea.example.com/'],
    ['mailto:{{ v }}', 'a+b@example.com?bcc=c', 'mailto:a+b@example.com%3Fbcc%3Dc'],
  ])('%s with %j gives %s', async (source, v, expected) => {
    expect(await link(source, { v })).toBe(expected);
  });

  test.each([
    ['{{ v }}', 'Java\tScript:x', 'comes to an unsafe link'],
    ['/orders/{{ v }}/view', '..', "would change the link's path"],
    ['/orders/{{ v | url_encode }}', '..', "would change the link's path"],
    ['{{ "/orders/" | append: v }}', '../account', "would change the link's path"],
    ['https://example.com{{ v }}', '.example.net', "would change the link's host"],
    ['https://example.com{{ v }}', '@example.net', "would change the link's host"],
    ['https://example.com{{ v | url_encode }}', '.example.net', "would change the link's host"],
    ['https://{{ v }}.example.com/', 'example.net/', "would change the link's host"],
    ['/{{ v }}/example.net', '', "would change the link's host"],
  ])('%s with %j is refused', async (source, v, cause) => {
    await expect(link(source, { v })).rejects.toThrow(cause);
    await expect(html(`<a href="${source.replaceAll('"', "'")}">x</a>`, { v })).rejects.toThrow(cause);
  });

  test('a query needs no path before it, and a question is no query', async () => {
    const data = { site: 'https://example.com', v: 'a b&c' };
    expect(await text('https://example.com?q={{ v }}', data)).toBe('https://example.com?q=a%20b%26c');
    expect(await text('{{ site }}?q={{ v }} {{ v }}?{{ v }}', data)).toBe(
      'https://example.com?q=a%20b%26c a b&c?a b&c',
    );
  });

  test('any value stays one segment and one parameter, wherever the link stands', () =>
    holds(async (value) => {
      const v = `a${value}`;
      const source = 'https://example.com/o/{{ v }}/x?q={{ v }}&z=1';
      const mail = await email({ html: `<a href=${source}>go</a>` }, { v });
      const urls = [
        await link(source, { v }),
        (await text(`See ${source} now`, { v })).split(' ')[1],
        unescaped(/href="(.*?)"/.exec(mail.html)[1]),
        /\[(.*)\]/.exec(mail.text)[1],
        /\((.*)\)/.exec(await markdown(`[go](${source})`, { v }))[1],
      ];
      for (const url of urls.map((each) => new URL(each))) {
        expect(url.pathname.split('/').map(decodeURIComponent)).toEqual(['', 'o', v, 'x']);
        expect(Object.fromEntries(url.searchParams)).toEqual({ q: v, z: '1' });
      }
    }));
});

describe('in HTML', () => {
  test.each([
    ['{{ v | raw }} {{ v | newline_to_br }}', '<b>\n', '<b>\n &lt;b&gt;<br>\n'],
    ['{{ v | escape | append: "<br>" | raw }}', '<b>', '&lt;b&gt;<br>'],
    ['{{ v | escape | truncate: 5, "" }}', '<b>&<i>', '&lt;b&gt;&amp;&lt;'],
    ['{% assign s = v | escape | split: "," %}{{ s[0] | raw }}', '<b>,c', '&lt;b&gt;'],
    ['{% capture c %} <b>{{ v }}</b> {% endcapture %}{{ c | strip }}', '<i>', '<b>&lt;i&gt;</b>'],
    ['{{ v | escape | split: " " | first }}', "O'Neil & Co", 'O&#39;Neil'],
    ['{{ v | escape | split: ";" | join: "<br>" | raw }}', '<b>;c', '&lt;b&gt;<br>c'],
    ['{{ v | escape | split: "," | raw }}', '<b>,c', '&lt;b&gt;, c'],
    ['{% capture c %}<b>{{ v }}</b>{% endcapture %}{{ c | replace: "b>", "u>" | raw }}', '<i>', '<u>&lt;i&gt;</u>'],
    ['{% capture c %}<b>{{ v }}</b>{% endcapture %}{{ none | default: c }}', '<i>', '<b>&lt;i&gt;</b>'],
    [
      '<img srcset="{{ v }}/a 1x, {{ v }}/b 2x">',
      'https://example.com',
      '<img srcset="https://example.com/a 1x, https://example.com/b 2x">',
    ],
    ['<img srcset="{{ v }}">', '/a 1x, /b 2x', '<img srcset="/a 1x, /b 2x">'],
    ['<img src="data:image/svg+xml;base64,{{ v }}">', 'a+b/=', '<img src="data:image/svg+xml;base64,a+b/=">'],
    ['<p style="background:url(&quot;{{ v }}&quot;)">', '/a/b', '<p style="background:url(&quot;/a/b&quot;)">'],
    ['<p style="font-family:{{ v }}">', '"Open Sans", Arial', '<p style="font-family:&quot;Open Sans&quot;, Arial">'],
    ['<td title={{ v }}>', 'a onclick=b', '<td title="a onclick=b">'],
    ['From <{{ v }}>', 'script', 'From &lt;script>'],
    ['<h{{ v }}>', 2, '<h2>'],
    ['<p style="color:{{ v }}">', 'rgb(1, 2, 3)', '<p style="color:rgb(1, 2, 3)">'],
    ['<p style="color:{{ v }}">', 'red;top:0', '<p style="color:red\\3b top\\3a 0">'],
    ['<style>a{color:{{ v }} }</style>', '}</style>', '<style>a{color:\\7d \\3c \\2f style\\3e  }</style>'],
    [
      '<p style="background:url({{ v }})">',
      'https://example.com/a).png',
      '<p style="background:url(https://example.com/a%29.png)">',
    ],
    ['<script>{"a":"{{ v }}"}</script>', '"</script>', '<script>{"a":"\\u0022\\u003c\\u002fscript\\u003e"}</script>'],
    ['<img src="data:image/png;base64,{{ v }}">', 'a+b/=', '<img src="data:image/png;base64,a+b/=">'],
    ['<!--[if mso]><a href="/o/{{ v }}"><![endif]-->', 'a/b', '<!--[if mso]><a href="/o/a%2Fb"><![endif]-->'],
  ])('%s with %j gives %s', async (source, v, expected) => {
    expect(await html(source, { v })).toBe(expected);
  });

  test('a script, or a new attribute, is refused by name', async () => {
    await expect(html("<A HREF=' {{ v }}'>", { v: 'javascript:x' })).rejects.toThrow(
      /^data.v: comes to an unsafe link/,
    );
    await expect(html('<a {{ v }}>', { v: 'href=x' })).rejects.toThrow(/^data.v: stands among a tag's attributes/);
    await expect(html('{% echo v %}', { v: '<b>' })).rejects.toThrow('echo');
  });

  test('the text part keeps cells and rows apart', async () => {
    const rows = '<table><tr><th>Item</th><th>Qty</th></tr><tr><td>{{ a }}</td><td>2</td><td>19.90</td></tr></table>';
    expect((await email({ html: rows }, { a: 'Mug <1>' })).text).toBe('Item | Qty\nMug <1> | 2 | 19.90');
  });
});

describe('in Markdown', () => {
  const reader = new MarkdownIt({ html: true });
  const squeezed = (value) => value.replace(/\s+/g, ' ').trim();

  test.each([
    ['{{ v }}', '[x](https://example.net) 2*3*4', '\\[x\\](https://example.net) 2\\*3\\*4'],
    ['{{ v }}', 'A-1001, snake_case: 1.50 (net)', 'A-1001, snake_case: 1.50 (net)'],
    ['{{ v }}', '# a\n- b\n1. c', '\\# a\n\\- b\n1\\. c'],
    ['{{ v | raw }}', '**bold**', '**bold**'],
    ['`{{ v }}`', 'a*b`c', '`` a*b`c ``'],
    ['[a]({{ v }})', 'https://example.com/a (b)', '[a](https://example.com/a%20%28b%29)'],
    ['[a](<{{ v }}>) <{{ v }}>', 'https://example.com/~a_', '[a](<https://example.com/~a_>) <https://example.com/~a_>'],
    ['[a](/b_(c)/{{ v }})', 'd/e', '[a](/b_(c)/d%2Fe)'],
    ['<{{ v }}>', 'javascript:x', '\\<javascript:x\\>'],
  ])("the inbox's %s with %j gives %j", async (source, v, expected) => {
    expect(await markdown(source, { v })).toBe(expected);
  });

  test("any value in the inbox's reads as itself", () =>
    holds(async (value) => {
      const v = squeezed(value) || 'x';
      const page = reader.render(await markdown('{{ v }}\n\n- *a* {{ v }}\n\n`{{ v }}`', { v }));
      const [, ...shown] =
        /^<p>([^<]*)<\/p>\n<ul>\n<li><em>a<\/em> ([^<]*)<\/li>\n<\/ul>\n<p><code>([^<]*)<\/code><\/p>\n$/.exec(page);
      expect(shown.map(unescaped)).toEqual([v, v, v]);
    }));

  test.each(['[a]({{ v }})', '[a]( {{ v }} )', '[a](<{{ v }}>)', '[a]:{{ v }}'])(
    '%s is refused if it comes to a script',
    async (source) => {
      await expect(markdown(source, { v: 'javascript:x' })).rejects.toThrow('unsafe link');
    },
  );

  test.each([
    ['**合计：**{{ v }}', '<strong>合计：</strong>5'],
    ['您的**“订单”**已付，**{{ v }}**件', '您的<strong>“订单”</strong>已付，<strong>5</strong>件'],
    ['**a *b* c** ***d*** 2 ** 3', '<strong>a <em>b</em> c</strong> <em><strong>d</strong></em> 2 ** 3'],
  ])('in an email, %s gives %s', async (source, expected) => {
    expect((await inLayout({ markdown: source }, { v: 5 })).html).toContain(`<p>${expected}</p>`);
  });

  test.each([
    ['https://example.com/a', '<a href="https://example.com/a">https://example.com/a</a>'],
    ['a@example.com', '<a href="mailto:a@example.com">a@example.com</a>'],
    ['Ann Lee', '&lt;Ann Lee&gt;'],
  ])('in an email, %s between angle brackets gives %s', async (v, expected) => {
    expect((await inLayout({ markdown: 'From <{{ v }}>' }, { v })).html).toContain(`<p>From ${expected}</p>`);
  });
});

test('in a JSON body any value stays one value', async () => {
  const json = (body, v) => inbox({ title: 't', body, contentType: 'json' }, { v });
  await holds(async (v) => {
    expect(JSON.parse((await json('{"a":"{{ v }}","b":{{ v | json }}}', v)).body)).toEqual({ a: v, b: v });
  });
  await expect(json('{"a":{{ v }}}', '1,"admin":true')).rejects.toThrow('data.v: is not JSON');
});
