import { sweep } from '../delivery/sweeper.ts';
import { openServices } from '../platform/services.ts';
import { lambda } from './lambda.ts';

const services = openServices('sweeper');

export const handler = lambda(() => sweep(services));
