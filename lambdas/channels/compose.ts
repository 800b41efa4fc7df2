import type { Message } from '../contract/messages.ts';
import type { Templates } from '../contract/templates.ts';
import { type Channel, descriptorOf, fieldsWith, isOutsideChannel } from '../contract/vocabulary.ts';
import { orProblem, Problem } from '../platform/problem.ts';
import { scopeOf } from '../scenes/liquid/values.ts';
import { Rendering } from '../scenes/rendering.ts';
import type { MessageToRender, RecipientLinks, SceneToRender, TemplateUser } from '../scenes/scope.ts';
import type { Finish } from './adapter.ts';

type Rendered<C extends Channel> = NonNullable<Templates[C]>;
export type Compose = <C extends Channel>(channel: C, user: TemplateUser) => Promise<Rendered<C>>;

/** A composer that is given links serves their one recipient. Where a link is left out, a sample stands for it. */
export interface ComposeOptions
  extends Pick<Message, 'bizId' | 'contentType'>,
    Pick<MessageToRender, 'standIns'>,
    RecipientLinks {
  /** The result will not be sent, so a channel may leave out what cannot fail. */
  onlyChecks?: boolean;
}

/** As long as a real one, so that sizes come out right. */
export const SAMPLE_UNSUBSCRIBE_URL = `https://example.com/v1/unsubscribe?token=${'sample-'.repeat(24)}link`;
const SAMPLE_PREFERENCES_URL = SAMPLE_UNSUBSCRIBE_URL.replace('unsubscribe', 'preferences/page');

export const hasUnsubscribeLink = ({ lane }: Pick<SceneToRender, 'lane'>, channel: Channel) =>
  lane === 'marketing' && isOutsideChannel(channel) && Boolean(descriptorOf(channel).unsubscribeLink);

const namesPreferences = new WeakMap<SceneToRender, boolean>();

/** Making the link takes the master key, so a scene gets one only if it, or one of its parts, has the name. */
export function hasPreferencesLink(scene: SceneToRender, channel: Channel): boolean {
  if (scene.lacksBuiltIns || !isOutsideChannel(channel)) return false;
  const isNamed =
    namesPreferences.get(scene) ??
    JSON.stringify([scene.templates, scene.locales, scene.parts]).includes('preferencesUrl');
  namesPreferences.set(scene, isNamed);
  return isNamed;
}

const finishes = new Map<Channel, Promise<Finish>>();

function finishOf(channel: Channel): Promise<Finish> {
  // The bundler includes every file that fits the pattern.
  const finish = finishes.get(channel) ?? import(`./${channel}/finish.ts`).then((module) => module.finish);
  finishes.set(channel, finish);
  return finish;
}

/**
 * Renders one message's channels. `data` is JSON, or a scope that is made already. A template that reads nothing of
 * its recipient is rendered once for each locale, however many recipients there are.
 */
export function composer(
  { settings, scene }: Pick<MessageToRender, 'settings' | 'scene'>,
  data: string | MessageToRender['data'],
  { bizId, contentType, standIns, onlyChecks = false, ...links }: ComposeOptions = {},
): Compose {
  const message = { settings, scene, bizId, standIns, data: typeof data === 'string' ? scopeOf(data) : data };
  const { unsubscribeUrl = SAMPLE_UNSUBSCRIBE_URL, preferencesUrl = SAMPLE_PREFERENCES_URL } = links;
  const common = new Map<string, unknown>();

  async function render(channel: Channel, rendering: Rendering): Promise<unknown> {
    if (!isOutsideChannel(channel)) return rendering.fields(contentType);
    if (!fieldsWith(channel, 'needsFinish').some((field) => rendering.template[field])) return rendering.fields();
    const finish = await finishOf(channel);
    return finish(rendering.fields() as never, rendering, { onlyChecks });
  }

  return async <C extends Channel>(channel: C, user: TemplateUser) => {
    const key = `${channel} ${user.locale}`;
    let result = common.get(key);
    if (!result) {
      const rendering = new Rendering(message, channel, user, {
        unsubscribeUrl: hasUnsubscribeLink(scene, channel) ? unsubscribeUrl : undefined,
        preferencesUrl: hasPreferencesLink(scene, channel) ? preferencesUrl : undefined,
      });
      result = await orProblem(() => render(channel, rendering));
      if (!rendering.scopes.readUser) common.set(key, result);
    }
    if (result instanceof Problem) throw result;
    return result as Rendered<C>;
  };
}
