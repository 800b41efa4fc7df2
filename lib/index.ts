// The entry `belfry`.
export { Belfry } from './belfry.ts';
export { ProducerOutbox, type ProducerOutboxProps } from './producer-outbox.ts';
export type { BelfryProps, DomainProps } from './props.ts';
export { BelfryStack } from './stack.ts';
