// The types of the entry `belfry/vue`. At run time it is `belfry/inbox`.
import type { EmitFn, HTMLAttributes, PublicProps } from 'vue';
import type { BelfryInbox, InboxEventMap, InboxTagProps } from '../types.ts';

export * from '../index.ts';

type VueInboxEvents = { [Name in keyof InboxEventMap]: (event: InboxEventMap[Name]) => void };

/** As Vue's compiler names the listeners. */
type VueInboxListeners = {
  [Name in keyof VueInboxEvents as Name extends `belfry-${infer Rest}`
    ? `onBelfry${Capitalize<Rest>}`
    : never]?: VueInboxEvents[Name];
};

declare module 'vue' {
  interface GlobalComponents {
    /** Vue's language tools read a custom element's types as they would a component's. */
    'belfry-inbox': new () => BelfryInbox & {
      $props: HTMLAttributes & PublicProps & InboxTagProps & VueInboxListeners;
      $emit: EmitFn<VueInboxEvents>;
    };
  }
}
