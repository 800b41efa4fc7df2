// Preact would take a third of the element's 15 kB. Its views are plain functions with no components or hooks,
// so this much is enough. It sets attributes and text nodes only, and cannot parse markup.

export type { JSX } from 'preact/jsx-runtime';

type Props = Record<string, unknown>;
type Listener = EventListener | undefined;
type Tag = { type: string; props: Props; key?: string };
/** What a node was last drawn from, and its children by their places. */
type Drawn = { node: Node; props?: Props; children?: Map<string, Drawn> };

const SVG = 'http://www.w3.org/2000/svg';
/** The user changes these, so they are compared with the node and not with the last drawing. */
const LIVE = ['checked', 'selected'];

export const jsx = (type: string, props: Props, key?: string): Tag => ({ type, props, key });
export { jsx as jsxs };

/** Names each child by its key or its place in the source, so one that comes or goes does not disturb the others. */
function flatten(child: unknown, path: string, place: number, found: Map<string, Tag | string>) {
  if (Array.isArray(child))
    for (const [index, each] of child.entries()) flatten(each, `${path}${place}.`, index, found);
  else if (child && typeof child === 'object') {
    const { type, key } = child as Tag;
    found.set(`${path}${key ?? place} ${type}`, child as Tag);
  } else if (child || child === 0) found.set(path + place, `${child}`);
  return found;
}

function create(child: Tag | string): Node {
  if (typeof child === 'string') return new Text();
  return /^(svg|path)$/.test(child.type)
    ? document.createElementNS(SVG, child.type)
    : document.createElement(child.type);
}

function patch(drawn: Drawn, child: Tag | string) {
  const node = drawn.node as Element;
  if (typeof child === 'string') {
    if (node.nodeValue !== child) node.nodeValue = child;
    return;
  }
  for (const name in { ...drawn.props, ...child.props }) {
    const value = child.props[name];
    // What a listener returns is dropped, since `false` would cancel the event.
    if (name.startsWith('on'))
      Reflect.set(node, name.toLowerCase(), (event: Event) => void (value as Listener)?.(event));
    else if (LIVE.includes(name)) Reflect.set(node, name, value);
    else if (name === 'children' || value === drawn.props?.[name]) continue;
    else if (value === undefined || (value === false && !name.startsWith('aria'))) node.removeAttribute(name);
    else node.setAttribute(name, `${value}`);
  }
  drawn.props = child.props;
  render(child.props.children, drawn);
}

/** Makes a node's children match `content`, keeping the nodes that it can, and with them focus and scroll. */
export function render(content: unknown, parent: Drawn) {
  const wanted = flatten(content, '', 0, new Map());
  parent.children ??= new Map();
  for (const [name, { node }] of parent.children) {
    if (wanted.has(name)) continue;
    parent.children.delete(name);
    (node as Element).remove();
  }
  let next = parent.node.firstChild;
  for (const [name, child] of wanted) {
    const drawn = parent.children.get(name) ?? { node: create(child) };
    parent.children.set(name, drawn);
    patch(drawn, child);
    if (drawn.node === next) next = next.nextSibling;
    else parent.node.insertBefore(drawn.node, next);
  }
}
