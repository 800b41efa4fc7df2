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

export interface RecipientLinks {
  unsubscribeUrl?: string;
  preferencesUrl?: string;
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

  constructor(message: MessageToRender, user: TemplateUser, { unsubscribeUrl, preferencesUrl }: RecipientLinks) {
    const { settings, scene, bizId, standIns } = message;
    const { id, name = id } = settings.tenant;
    this.#message = message;
    this.#given = toScope({ bizId, preferencesUrl, unsubscribeUrl: unsubscribeUrl ?? (scene.lacksBuiltIns && '') });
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
    const builtIns = scene.lacksBuiltIns ? {} : { data: this.#ifUnknown() ?? data };
    return this.#withBuiltIns({ ...builtIns, ...this.#given, ...data }, !scene.lacksBuiltIns && !('tenant' in data));
  }

  /** Layouts and partials serve many scenes, so there the built-in names win. */
  forPart(own?: TemplateScope): TemplateScope {
    const { data } = this.#message;
    const noLinks = { unsubscribeUrl: undefined, preferencesUrl: undefined };
    return this.#withBuiltIns({ ...data, ...noLinks, ...this.#given, data: this.#ifUnknown() ?? data, ...own }, true);
  }

  /** Data that is not known may have any field, even one with a built-in name. */
  #ifUnknown = () => (this.#message.standIns?.includes('data') ? STAND_IN : undefined);

  #withBuiltIns(scope: TemplateScope, withTenant: boolean): TemplateScope {
    const given = this.#message.data.user ?? this.#ifUnknown();
    const user = () => {
      this.readUser = true;
      if (given === undefined) return this.user();
      return new SharedName(given, { locale: null, ...this.user() });
    };
    const tenant = () => (this.#ifUnknown() ? new SharedName(STAND_IN, this.tenant() as TemplateScope) : this.tenant());
    if (withTenant) Object.defineProperty(scope, 'tenant', { get: tenant });
    return Object.defineProperty(scope, 'user', { get: user });
  }
}
