// Type-checked inside a project that has installed the package.
import 'belfry/vue';
import type { GlobalComponents } from 'vue';

type Props = InstanceType<GlobalComponents['belfry-inbox']>['$props'];

export const props: Props = { apiUrl: '/', user: 7, toasts: true, onBelfryOpen: ({ detail }) => detail.item.id };
// @ts-expect-error: there is no such theme
export const wrong: Props = { theme: 'blue' };
