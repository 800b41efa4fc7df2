import { openServices } from '../platform/services.ts';
import { sweep } from '../scheduler/sweeper.ts';
import { lambda } from './lambda.ts';

const services = openServices('sweeper');

export const handler = lambda(() => sweep(services));
