import { refractor } from 'refractor/core';
import css from 'refractor/css';
import json from 'refractor/json';
import liquid from 'refractor/liquid';
import markdown from 'refractor/markdown';
import markup from 'refractor/markup';

for (const grammar of [markup, css, markdown, json, liquid]) refractor.register(grammar);

/** All but `data` may have Liquid in them. */
export type Syntax = 'text' | 'html' | 'markdown' | 'json' | 'data';

const COLORS = new Map(
  Object.entries({
    keyword: 'keyword boolean null title list bold italic atrule',
    tag: 'tag selector',
    name: 'attr-name property function entity',
    string: 'string attr-value url code-snippet',
    number: 'number',
    mark: 'comment doctype punctuation operator',
  }).flatMap(([color, tokens]) => tokens.split(' ').map((token) => [token, color] as const)),
);

const LIQUID_TAG = /\{\{(?:(?!\{\{).)*?\}\}|\{%(?:(?!\{%).)*?%\}|\$\{[^{}]*\}/gs;

type SyntaxNode = ReturnType<typeof refractor.highlight>['children'][number];

/** Splits text into runs, each with its CSS classes. */
export function highlight(text: string, syntax: Syntax): [text: string, classes: string][] {
  const classes = new Array<string>(text.length).fill('');

  function paint(nodes: SyntaxNode[], from: number, color: string, also = ''): number {
    let at = from;
    for (const node of nodes) {
      if (node.type === 'text') {
        classes.fill(also + color, at, at + node.value.length);
        at += node.value.length;
      } else if (node.type === 'element') {
        const own = COLORS.get((node.properties.className as string[])[1] ?? '');
        at = paint(node.children, at, own ?? color, also);
      }
    }
    return at;
  }

  // The language around the Liquid sees a plain word in each tag's place, so a quote or a bar in a tag ends nothing.
  const around = syntax === 'data' ? text : text.replace(LIQUID_TAG, (tag) => 'x'.repeat(tag.length));
  if (syntax !== 'text') paint(refractor.highlight(around, syntax === 'data' ? 'json' : syntax).children, 0, '');
  for (const { 0: tag, index } of syntax === 'data' ? [] : text.matchAll(LIQUID_TAG)) {
    paint(refractor.highlight(tag, 'liquid').children, index, '', 'liquid ');
  }

  const runs: [string, string][] = [];
  for (let [start, end] = [0, 1]; start < text.length; end++) {
    if (end < text.length && classes[end] === classes[start]) continue;
    runs.push([text.slice(start, end), classes[start] ?? '']);
    start = end;
  }
  return runs;
}
