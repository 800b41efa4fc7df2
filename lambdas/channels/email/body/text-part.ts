import { compile, type DomNode, type FormatCallback } from 'html-to-text';

type Sibling = DomNode & { prev?: Sibling };

const BLOCKS = /^(p|div|table|ul|ol|h[1-6]|blockquote|pre|hr)$/;
const isCell = ({ name }: DomNode) => name === 'td' || name === 'th';
const hasText = (node: DomNode): boolean => Boolean(node.data?.trim()) || Boolean(node.children?.some(hasText));
/** Other cells only lay out the page. */
const isData = (cell: DomNode) => hasText(cell) && !cell.children.some(({ name = '' }) => BLOCKS.test(name));

const cell: FormatCallback = (element, walk, builder) => {
  let before = (element as Sibling).prev;
  while (before && !isCell(before)) before = before.prev;
  if (before) builder.addInline(isData(before) && isData(element) ? ' | ' : ' ');
  walk(element.children, builder);
};

export const htmlToText = compile({
  wordwrap: false,
  limits: { maxDepth: 100 },
  formatters: { cell },
  selectors: [
    ...['h1', 'h2', 'h3', 'h4', 'h5', 'h6'].map((selector) => ({ selector, options: { uppercase: false } })),
    ...['img', 'title', '.preheader'].map((selector) => ({ selector, format: 'skip' })),
    ...['tr', 'dt', 'dd', 'caption'].map((selector) => ({
      selector,
      format: 'block',
      options: { leadingLineBreaks: 1, trailingLineBreaks: 1 },
    })),
    ...['td', 'th'].map((selector) => ({ selector, format: 'cell' })),
  ],
});
