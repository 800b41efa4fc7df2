import { h, render } from 'preact';
import { InboxApp } from './app.tsx';
import { createInbox, type InboxClient } from './client.ts';
import css from './inbox.css';
import type { LoadPreferences } from './preferences-slot.tsx';
import type { InboxProperties } from './types.ts';

const NAME = 'belfry-inbox';
/** These are never written to an attribute: a token does not belong in the markup, and the others are not text. */
const KEPT = ['token', 'getToken', 'labels'] as const;
const FLAGS = ['toasts', 'banners', 'notices'];
const REFLECTED = ['api-url', 'token-url', 'user', 'theme', ...FLAGS];

/** The second click of a double click would land on whatever the first has moved under the pointer. */
function ignoreRepeat(event: Event) {
  if ((event as MouseEvent).detail < 2 || (event.target as Element).closest('label,summary')) return;
  event.preventDefault();
  event.stopPropagation();
}

/** `servedFrom` is Belfry's URL, if the script came from there. */
export function defineElement(loadPreferences: LoadPreferences, servedFrom?: string) {
  // A server that renders the page has no custom elements, and a page may load the script twice.
  if (!globalThis.customElements || customElements.get(NAME)) return;
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);

  customElements.define(
    NAME,
    class extends HTMLElement {
      static observedAttributes = ['token', 'labels', ...REFLECTED];
      inbox?: InboxClient;
      #root = this.attachShadow({ mode: 'open' });
      #given: Pick<InboxProperties, (typeof KEPT)[number]> = {};
      #connection?: string;
      #token?: string;

      constructor() {
        super();
        this.#root.adoptedStyleSheets = [sheet];
        this.#root.addEventListener('click', ignoreRepeat, true);
        for (const name of KEPT) {
          this.#define(
            name,
            () => this.#given[name],
            (value) => this.#give(name, value),
          );
        }
        for (const name of REFLECTED) {
          this.#define(
            name.replace('-u', 'U'),
            () => this.#read(name),
            (value) => (value == null ? this.removeAttribute(name) : this.setAttribute(name, `${value}`)),
          );
        }
      }

      connectedCallback() {
        this.#changed();
      }
      disconnectedCallback() {
        this.#changed();
      }
      attributeChangedCallback(name: string, _: string, value: string | null) {
        if (name === 'token' || name === 'labels') this.#give(name, value);
        else this.#changed();
      }

      #define(name: string, get: () => unknown, set: (value: unknown) => void) {
        // The page may have set it before this script ran.
        const early = Reflect.get(this, name);
        Object.defineProperty(this, name, { get, set });
        if (early !== undefined) set(early);
      }

      #read(name: string) {
        const value = this.getAttribute(name) ?? undefined;
        return value !== undefined && FLAGS.includes(name) ? value !== 'false' : value;
      }

      #give(name: (typeof KEPT)[number], value: unknown) {
        const parsed = name === 'labels' && value && typeof value === 'string' ? JSON.parse(value) : value;
        this.#given[name] = parsed || undefined;
        this.#changed();
      }

      /** Waits for the rest of a framework's changes, so that they cause one connection. */
      #changed() {
        queueMicrotask(() => this.#apply());
      }

      #apply() {
        const { token, getToken, labels, tokenUrl, user, toasts, banners, notices } = this as InboxProperties;
        const apiUrl = this.getAttribute('api-url') ?? servedFrom ?? '';
        const isNew = token !== this.#token;
        // First, so that the other tabs hear of a sign-out even if this client is about to close.
        if (isNew) this.inbox?.setToken(token);
        this.#token = token;
        // `getToken` is often a new function on each render, which is no reason to connect again.
        const connection = JSON.stringify([this.isConnected, apiUrl, tokenUrl, user, !getToken]);
        if (connection !== this.#connection) {
          this.#connection = connection;
          this.inbox?.close();
          render(null, this.#root);
          this.inbox = undefined;
          if (!this.isConnected) return;
          this.inbox = createInbox({
            apiUrl,
            tokenUrl,
            // A token that the page started with may be the last user's, so the site is asked if it can be.
            token: isNew || !(tokenUrl || getToken) ? token : undefined,
            getToken: getToken && (() => this.#given.getToken?.()),
          });
        }
        const { inbox } = this;
        const shown = { labels, toasts, banners, notices, loadPreferences };
        if (inbox) render(h(InboxApp, { inbox, root: this.#root, ...shown }), this.#root);
      }
    },
  );
}
