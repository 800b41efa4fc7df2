import type { Priority } from '../../contract/vocabulary.ts';

/** Mail and push have one raised level, where Belfry has two. */
export const isHigh = (priority: Priority) => priority === 'high' || priority === 'urgent';
