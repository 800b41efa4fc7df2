// A descriptor is plain data with no code behind it, so the contract, the stack and the console can all read it.

export interface TemplateField {
  /** In the console's English. */
  label: string;
  hint?: string;
  /** Liquid text of up to this many characters, or a map of names to such texts. */
  max: number | 'map';
  /** It says how values are escaped. A `link` must also be safe, and `literal` is not Liquid at all. */
  format?: 'html' | 'markdown' | 'link' | 'literal';
  /** A translation that leaves it out takes the base template's. */
  inherited?: true;
  /** How long it may be once rendered. By default 2,048 characters, or `max` if that is more. */
  maxRendered?: number;
  required?: true;
  /** It may be left out, but not left empty. */
  nonEmpty?: true;
  /** A template that has it goes through the channel's `finish.ts` once it is rendered. */
  needsFinish?: true;
  /** It names who gets a copy: one text or a list of them, each of which comes to one address or to nothing. */
  copies?: true;
  /** The height of its box in the console. */
  rows?: number;
  /** The console shows it after the others, or with the provider's own template. */
  group?: 'secondary' | 'held';
}

/** Names a template that the provider holds, with the values for its variables. */
export const HELD_TEMPLATE = {
  templateId: { label: "Provider's template id", max: 128, format: 'literal', nonEmpty: true, group: 'held' },
  variables: { label: 'Template variables', max: 'map', group: 'held' },
} as const satisfies Record<string, TemplateField>;

/** The field of a user that holds the address. Two channels may name the same one. */
export type AddressField = { field: string; label: string } & (
  | { type: 'text'; max: number; takesDigits?: true; ignoresCase?: true }
  | { type: 'devices' }
);

export interface ChannelDescriptor {
  /** Also the name of its folder, which holds an `adapter.ts`. */
  name: string;
  /** From 0 to 35. Providers echo it in receipts, so a released code keeps its meaning for good. */
  code: number;
  address: AddressField;
  template: Record<string, TemplateField>;
  /** A template must fill all the fields of one of these lists. */
  needs?: { oneOf: readonly (readonly string[])[]; message: string };
  /** What a notice sends if it has no template of its own. It sees `title`, `body` and `link`. */
  noticeTemplate?: Record<string, string>;
  /** The console previews it as an alert with a bell. */
  shownAsAlert?: true;
  /**
   * What a person's "no" to the provider covers. By default it is the tenant's messages. `account` is all that go
   * through that account, whoever sends them. `template` is one template, and says nothing of the address.
   */
  optOutScope?: 'account' | 'template';
  /** Its marketing carries a link that switches the channel off for the category. */
  unsubscribeLink?: true;
  /** Its providers send a message's files. One that cannot must refuse the message. */
  attachments?: true;
  /** A message that was reported delivered can still bounce. */
  lateBounces?: true;
  /** One of its providers sends on the deployment's own role, so the stack grants this service to its sender. */
  awsService?: 'ses' | 'sns';
}
