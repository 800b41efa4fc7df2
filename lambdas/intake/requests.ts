import { orProblem, Problem } from '../platform/problem.ts';
import type { SceneEntry } from '../scenes/catalog.ts';
import { type Acceptance, type Accepting, acceptPart, checkPart } from './accept.ts';
import { partFor, type Request, scenesStartedBy } from './route.ts';

const checkScenes = (services: Accepting, request: Request, scenes: SceneEntry[]) =>
  Promise.all(
    scenes.map((entry) => orProblem(async () => checkPart(services, await partFor(services.main, request, entry)))),
  );

/** For a caller who is waiting: any fault refuses the whole request, and nothing is stored. */
export async function acceptWhole(services: Accepting, request: Request): Promise<Acceptance[]> {
  const results = await checkScenes(services, request, await scenesStartedBy(services.main, request));
  const parts = results.map((result) => {
    if (result instanceof Problem) throw result;
    if (result.problems[0]) throw result.problems[0];
    return result;
  });
  return (await Promise.all(parts.map((part) => acceptPart(services, part)))).flat();
}

/** For an event, whose sender cannot be told: one bad recipient holds up no other. Gives what was refused. */
export async function acceptWhatCanGo(services: Accepting, request: Request, scenes: SceneEntry[]): Promise<Problem[]> {
  const results = await checkScenes(services, request, scenes);
  const problems = results.map(async (result) => {
    if (result instanceof Problem) return [result];
    const accepted = await orProblem(() => acceptPart(services, result));
    return accepted instanceof Problem ? [...result.problems, accepted] : result.problems;
  });
  return (await Promise.all(problems)).flat();
}
