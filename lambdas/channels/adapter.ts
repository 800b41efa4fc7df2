import type { Addresses } from '../contract/addresses.ts';
import type { ChannelPreview } from '../contract/operations.ts';
import type { OutsideTemplates } from '../contract/templates.ts';
import type { OutsideChannel } from '../contract/vocabulary.ts';
import type { Settings, Tenant } from '../directory/tenants.ts';
import type { User } from '../directory/users.ts';
import type { Table } from '../platform/table.ts';
import type { Rendering } from '../scenes/rendering.ts';
import type { ConsentChange, Provider } from './providers/provider.ts';

/** A rendered message, and whom it is for. */
export interface AddressedMessage<C extends OutsideChannel> {
  user: User;
  address: string;
  /** The owner of the account that sends it: the tenant, or `*`. */
  owner: string;
  content: OutsideTemplates[C];
}

/** What a channel does on the server. Only `providers` is required. */
export interface ChannelAdapter<C extends OutsideChannel = OutsideChannel> {
  providers: Provider<C>[];

  /** An address as people type it, in the form that is stored. It throws a `Problem` for one that is not valid. */
  normalize?(typed: string, tenant: Tenant): string | Promise<string>;
  /** The stored forms that a search for it must try, if there can be more than the one from `normalize`. */
  spellings?(typed: string, tenant: Tenant): Promise<string[]>;
  /** The user's address field, less whatever has passed to another user. */
  currentAddresses?(main: Table, tenant: string, user: User): Promise<Addresses>;
  /** Runs once the addresses in `given` are stored on the user. */
  addressesSaved?(main: Table, tenant: string, user: User, given: Addresses): Promise<void>;
  /** Deletes what the channel keeps about a user outside the user's own item. */
  erase?(main: Table, tenant: string, user: User): Promise<void>;

  /** What a preview shows beside the content. */
  preview?(
    content: OutsideTemplates[C],
    context: { settings: Settings; unsubscribeUrl?: string },
  ): Pick<ChannelPreview, 'segments' | 'bytes' | 'warnings'>;

  /** For a channel where people consent to each template. */
  consent?: {
    /** Checked before each send. */
    isRefused(main: Table, message: AddressedMessage<C>): Promise<boolean>;
    /** The provider has turned a send down for want of it. */
    noteRefusal(main: Table, message: AddressedMessage<C>): Promise<void>;
    /** The provider has passed on a person's answer. */
    noteAnswer(main: Table, owner: string, answer: Required<ConsentChange>): Promise<void>;
  };
}

/**
 * Makes the message of its rendered fields, or throws a `Problem` for one that cannot be sent. It gets `html` and
 * `markdown` fields as markup. A channel exports it from a `finish.ts`, apart from its providers, since accepting needs it.
 */
export type Finish<C extends OutsideChannel = OutsideChannel> = (
  fields: OutsideTemplates[C],
  rendering: Rendering,
  options: { onlyChecks: boolean },
) => Promise<OutsideTemplates[C]>;
