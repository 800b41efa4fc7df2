// The names that a template sees.
import { timezoneOf } from '../directory/locales.ts';
import { brandOf, type Settings } from '../directory/tenants.ts';
import type { User } from '../directory/users.ts';
import { parseAsWritten } from '../platform/json.ts';
import type { Scene } from './catalog.ts';
import { SharedName, STAND_IN, scopeOf, type TemplateScope } from './liquid/values.ts';

export type TemplateUser = Pick<User, 'id' | 'locale' | 'timezone' | 'attributes' | 'written'>;
export type SceneToRender = Pick<
  Scene,
  'lane' | 'templates' | 'locale' | 'locales' | 'digest' | 'parts' | 'lacksBuiltIns'
> & {
  version?: string;
};

/** One message, whoever it goes to. */
export interface MessageToRender {
  settings: Settings;
  scene: SceneToRender;
  data: TemplateScope;
  bizId?: string;
  /** What is not known when a scene is only tried out. `data` stands for all that the data lacks. */
  standIns?: ('data' | 'cells' | 'user' | 'tenant')[];
}

const toScope = (value: object) => scopeOf(JSON.stringify(value));
const memoized =
  <T>(make: () => T, value?: T) =>
  () =>
    (value ??= make());

/** What one recipient's templates see. */
export class Scopes {
  /** If it stays false, the result is good for everyone with the same locale. */
  readUser = false;
  readonly user: () => TemplateScope;
  readonly tenant: () => unknown;
  readonly #message: MessageToRender;
  readonly #given: TemplateScope;

  constructor(message: MessageToRender, user: TemplateUser, unsubscribeUrl: string | undefined) {
    const { settings, scene, bizId, standIns } = message;
    const { id, name = id } = settings.tenant;
    this.#message = message;
    this.#given = toScope({ bizId, unsubscribeUrl: unsubscribeUrl ?? (scene.lacksBuiltIns && '') });
    this.tenant = memoized(() =>
      standIns?.includes('tenant') ? STAND_IN : toScope({ id, name, brand: brandOf(settings) }),
    );
    this.user = memoized(() => {
      const written = Object.entries(user.written ?? {}).map(([field, json]) => [
        field,
        parseAsWritten(`[${json}]`)[0],
      ]);
      const attributes = { ...user.attributes, ...Object.fromEntries(written) };
      const timezone = scene.lacksBuiltIns ? undefined : timezoneOf(settings.tenant, user);
      const own = toScope({ id: user.id, locale: user.locale, timezone, attributes });
      return standIns?.includes('user') ? Object.assign(own, { attributes: STAND_IN, locale: STAND_IN }) : own;
    });
  }

  /** In a scene's own templates the data wins, so that no built-in name can change what a scene prints. */
  forScene(): TemplateScope {
    const { scene, data } = this.#message;
    const builtIns = scene.lacksBuiltIns ? {} : { data };
    return this.#withBuiltIns({ ...builtIns, ...this.#given, ...data }, !scene.lacksBuiltIns && !('tenant' in data));
  }

  /** Layouts and partials serve many scenes, so there the built-in names win. */
  forPart(own?: TemplateScope): TemplateScope {
    const { data } = this.#message;
    return this.#withBuiltIns({ ...data, unsubscribeUrl: undefined, ...this.#given, data, ...own }, true);
  }

  #withBuiltIns(scope: TemplateScope, withTenant: boolean): TemplateScope {
    const given = this.#message.data.user;
    const user = () => {
      this.readUser = true;
      if (given === undefined) return this.user();
      return new SharedName(given, { locale: null, ...this.user() });
    };
    if (withTenant) Object.defineProperty(scope, 'tenant', { get: this.tenant });
    return Object.defineProperty(scope, 'user', { get: user });
  }
}
