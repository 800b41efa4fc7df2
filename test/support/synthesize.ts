import { describeApi } from '../../lambdas/http/openapi.ts';
import { allRoutes } from '../../lambdas/http/routes.ts';
import { synthesize } from '../../local/assembly.ts';

/** Synthesizes before any test file starts, so that all of them run the same stack. */
export default function setup(project) {
  project.provide('assembly', synthesize());
  project.provide('openapi', describeApi(allRoutes, '/'));
}
