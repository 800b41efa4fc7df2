// The entry `belfry/react`.
'use client';

export type * from '../index.ts';
export { BelfryInbox, type BelfryInboxElement, type BelfryInboxProps } from './react-component.ts';
export { type UseInboxOptions, useInbox, useInboxState } from './react-hooks.ts';
