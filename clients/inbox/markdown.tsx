import type { ComponentChildren } from 'preact';
import { anchorFor } from './links.ts';

// Each span has a longest length, which keeps the time linear when marks are never closed.
const SPAN =
  /\\([!-/:-@[-`{-~])|(`{1,9})(?!`)(.{0,2048}?[^`])\2(?!`)|!?\[((?:\\.|[^[\]\\]){1,1000})\]\(((?:[^\s()]|\([^\s()]*\)){1,2048})\)|(\*{1,3}|~~|\b_{1,3})(?![\s*_])((?:\\.|[^\\\n]){1,500}?)(?<!\s)\6(?![*_]|(?<=_)\w)/g;
const BLOCK =
  /^(`{3,}).*\n([\s\S]*?)(?:^\1|$(?![\s\S]))|^#{1,6} (.*)|((?:^ *[-*+] .*\n?)+)|((?:^ *\d+[.)] .*\n?)+)|((?:^>.*\n?)+)|(?:^.+\n?)(?:^(?!```|#{1,6} | *(?:[-*+]|\d+[.)]) |>).+\n?)*/gm;

function spans(text: string): ComponentChildren[] {
  const parts: ComponentChildren[] = [];
  let from = 0;
  for (const { 0: all, 1: escaped, 3: code, 4: label, 5: link, 6: mark, 7: inner = '', index } of text.matchAll(SPAN)) {
    const anchor = anchorFor(link);
    const Tag = mark === '~~' ? 's' : mark?.[1] ? 'strong' : 'em';
    parts.push(
      text.slice(from, index),
      escaped ?? (code && <code>{code.replace(/^ (.+) $/, '$1')}</code>) ?? (mark && <Tag>{spans(inner)}</Tag>),
      label && (anchor ? <a {...anchor}>{spans(label)}</a> : label),
    );
    from = index + all.length;
  }
  return [...parts, text.slice(from)];
}

const entries = (list: string) =>
  list
    .trim()
    .split('\n')
    .map((line) => <li>{spans(line.replace(/^ *\S+ /, ''))}</li>);

/** The common part of Markdown, as elements. HTML stays text, and an image is a link, so nothing is ever loaded. */
export const Markdown = ({ text }: { text: string }) =>
  [...text.replaceAll('\r', '').matchAll(BLOCK)].map(([all, , code, heading, bullets, numbered, quote]) => {
    if (code !== undefined) return <pre>{code}</pre>;
    if (bullets) return <ul>{entries(bullets)}</ul>;
    if (numbered) return <ol start={Number.parseInt(numbered, 10)}>{entries(numbered)}</ol>;
    if (quote) return <blockquote>{spans(quote.replace(/^> ?/gm, '').trim())}</blockquote>;
    return <p>{heading ? <strong>{spans(heading)}</strong> : spans(all.trim())}</p>;
  });
