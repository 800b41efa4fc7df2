import { idOf } from '../notifications/notification.ts';
import type { Writer } from '../notifications/writer.ts';
import { streamWriter, withWriter } from '../notifications/writer.ts';
import { fingerprint } from '../platform/ids.ts';
import { orProblem, Problem } from '../platform/problem.ts';
import type { SceneEntry } from '../scenes/catalog.ts';
import { type Accepting, accept } from './accept.ts';
import type { Prepared, Send } from './prepare.ts';
import { checkTimes, prepare } from './prepare.ts';
import { routeScene, type SendRequest, scenesStartedBy } from './routing.ts';
import { secretsOf } from './secrets.ts';
import { checkTask, type NewTask, startTask } from './start-task.ts';

interface RequestOutcome {
  notifications: { id: string; user: string; scene: string; duplicate: boolean }[];
  tasks: { id: string; scene: string; duplicate: boolean }[];
}

/** What one scene of a request comes to, before anything is stored. Each problem is a recipient that was refused. */
type Plan = ({ send: Send; recipients: Prepared[] } | { task: NewTask }) & { problems: Problem[] };

const tooSlow = (rendered: number, all: number) =>
  new Problem(
    'refused',
    'render_failed',
    `to: the templates are so slow that only the first ${rendered} of ${all} recipients could be rendered; send to fewer, or to an audience`,
  );

/** Adds a send's attachments and secrets, which depend on the other scenes that the same event starts. */
async function amongScenes(services: Accepting, request: SendRequest, send: Send): Promise<Send> {
  const { id } = request.settings.tenant;
  const others = (await scenesStartedBy(services.main, request)).filter(({ code }) => code !== send.scene.code);
  const secrets = [...(send.scene.secrets ?? []), ...(await secretsOf(services.main, id, others))];
  const given = send.message.attachments;
  const attachments =
    given && (await (await import('./attachments.ts')).attachmentsFor(services, send, given, id, others));
  return { ...send, secrets, attachments };
}

async function planScene(services: Accepting, request: SendRequest, entry: SceneEntry): Promise<Plan> {
  const { users, audience, ...routed } = await routeScene(services.main, request, entry);
  const send = await amongScenes(services, request, routed);
  const { settings, scene, key } = send;
  if (!audience) {
    checkTimes(send.message);
    const results = await prepare(
      services,
      send,
      users.map((user) => ({ user })),
    );
    if (results.length < users.length) results.push(tooSlow(results.length, users.length));
    const recipients = results.flatMap((result) => (result instanceof Problem ? [] : [result]));
    return { send, recipients, problems: results.filter((result) => result instanceof Problem) };
  }
  // A replay finds the same task. Another audience under the same key is a new one, which skips those already reached.
  const id = fingerprint(settings.tenant.id, scene.code, key, audience);
  const task: NewTask = { ...send, audience, id, type: 'send', by: request.actor };
  await checkTask(services.main, task);
  return { task, problems: [] };
}

const planScenes = (services: Accepting, request: SendRequest, scenes: SceneEntry[]) =>
  Promise.all(scenes.map((entry) => orProblem(() => planScene(services, request, entry))));

async function acceptSend(services: Accepting, send: Send, recipients: Prepared[]) {
  const { lane, code: scene } = send.scene;
  const work = (writer: Writer) => accept(services, writer, send, recipients);
  // Marketing can come in floods, and the stream that carries orders is first in, first out.
  // Either way `dispatch` queues the deliveries next: from here, or from the stream in handlers/relay.ts.
  const accepted = await (lane === 'marketing' ? withWriter(services, work) : work(streamWriter(services)));
  return accepted.map(({ notification, user, duplicate }) => ({
    id: idOf(notification),
    user: user.id,
    scene,
    duplicate,
  }));
}

async function carryOut(services: Accepting, plan: Plan): Promise<RequestOutcome> {
  if ('send' in plan) return { notifications: await acceptSend(services, plan.send, plan.recipients), tasks: [] };
  const { id, scene } = plan.task;
  return { notifications: [], tasks: [{ id, scene: scene.code, duplicate: !(await startTask(services, plan.task)) }] };
}

/** For a caller who is waiting: any fault refuses the whole request, and nothing is stored. */
export async function acceptWhole(services: Accepting, request: SendRequest): Promise<RequestOutcome> {
  const results = await planScenes(services, request, await scenesStartedBy(services.main, request));
  const plans = results.map((result) => {
    if (result instanceof Problem) throw result;
    if (result.problems[0]) throw result.problems[0];
    return result;
  });
  const outcomes = await Promise.all(plans.map((plan) => carryOut(services, plan)));
  return {
    notifications: outcomes.flatMap(({ notifications }) => notifications),
    tasks: outcomes.flatMap(({ tasks }) => tasks),
  };
}

/** For an event, whose sender cannot be told: one bad recipient holds up no other. Gives what was refused. */
export async function acceptWhatCanGo(
  services: Accepting,
  request: SendRequest,
  scenes: SceneEntry[],
): Promise<Problem[]> {
  const results = await planScenes(services, request, scenes);
  const problems = results.map(async (result) => {
    if (result instanceof Problem) return [result];
    const accepted = await orProblem(() => carryOut(services, result));
    return accepted instanceof Problem ? [...result.problems, accepted] : result.problems;
  });
  return (await Promise.all(problems)).flat();
}
