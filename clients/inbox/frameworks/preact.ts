// The types of the entry `belfry/preact`. At run time it is `belfry/inbox`.
import type { HTMLAttributes } from 'preact';
import type { BelfryInbox, InboxListeners, InboxTagProps } from '../types.ts';

export * from '../index.ts';

declare module 'preact' {
  namespace JSX {
    interface IntrinsicElements {
      'belfry-inbox': HTMLAttributes<BelfryInbox> & InboxTagProps & InboxListeners;
    }
  }
}
