import {
  createElement,
  type DetailedHTMLProps,
  type HTMLAttributes,
  type ReactElement,
  type Ref,
  useImperativeHandle,
  useLayoutEffect,
  useRef,
} from 'react';
import '../index.ts';
import type {
  BelfryInbox as BelfryInboxElement,
  InboxCountEvent,
  InboxErrorEvent,
  InboxListeners,
  InboxOpenEvent,
  InboxProperties,
  InboxTagProps,
} from '../types.ts';

export type { BelfryInboxElement };

type ReactInboxTag = DetailedHTMLProps<HTMLAttributes<BelfryInboxElement>, BelfryInboxElement>;

declare module 'react' {
  namespace JSX {
    interface IntrinsicElements {
      'belfry-inbox': ReactInboxTag & InboxTagProps & InboxListeners;
    }
  }
}

export interface BelfryInboxProps extends InboxProperties, Omit<HTMLAttributes<BelfryInboxElement>, 'onError'> {
  apiUrl: string;
  ref?: Ref<BelfryInboxElement>;
  /** A title or a link was pressed. `preventDefault()` leaves the link to your router. */
  onOpen?(event: InboxOpenEvent): void;
  onCount?(event: InboxCountEvent): void;
  onError?(event: InboxErrorEvent): void;
}

/** `<belfry-inbox>` for React. A server renders its tag, and never the token. */
export function BelfryInbox(props: BelfryInboxProps): ReactElement {
  const { apiUrl, token, tokenUrl, getToken, user, labels, toasts, banners, notices, ...others } = props;
  const { ref, onOpen, onCount, onError, ...attributes } = others;
  const element = useRef<BelfryInboxElement>(null);
  useImperativeHandle(ref, () => element.current as BelfryInboxElement, []);

  // Not as props, because React sets no property of a custom element that it hydrates.
  useLayoutEffect(() => {
    const tag = element.current as BelfryInboxElement;
    Object.assign(tag, { token, tokenUrl, getToken, user, labels, toasts, banners, notices });
    const listening = new AbortController();
    tag.addEventListener('belfry-open', (event) => onOpen?.(event), listening);
    tag.addEventListener('belfry-count', (event) => onCount?.(event), listening);
    tag.addEventListener('belfry-error', (event) => onError?.(event), listening);
    return () => listening.abort();
  });

  // The element adds attributes to its own tag, which is no mismatch.
  return createElement('belfry-inbox', {
    ...attributes,
    'api-url': apiUrl,
    ref: element,
    suppressHydrationWarning: true,
  });
}
