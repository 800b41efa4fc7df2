import { synthesize } from '../../local/assembly.ts';

/** Synthesizes before any test file starts, so that all of them run the same stack. */
export default function setup(project) {
  project.provide('assembly', synthesize());
}
