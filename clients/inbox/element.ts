import { h, render } from 'preact';
import type { ApiOptions } from './api.ts';
import { InboxApp } from './app.tsx';
import { createInbox, type InboxClient } from './client.ts';
import css from './inbox.css';
import type { Labels } from './words.ts';

const NAME = 'belfry-inbox';
const PROPERTIES = ['token', 'getToken', 'labels'] as const;

export interface BelfryInbox extends HTMLElement, Pick<ApiOptions, 'token' | 'getToken'> {
  labels?: Labels;
  /** The headless client behind the element, while that is in a page. */
  readonly inbox?: InboxClient;
}

declare global {
  interface HTMLElementTagNameMap {
    'belfry-inbox': BelfryInbox;
  }
}

// A server that renders the page has no custom elements, and a page may load the script twice.
if (globalThis.customElements && !customElements.get(NAME)) {
  const script = (document.currentScript ?? document.querySelector('script[src*="/inbox.js"]')) as HTMLScriptElement;
  const servedFrom = /(.*)\/inbox\.js/.exec(script?.src)?.[1];
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);

  customElements.define(
    NAME,
    class extends HTMLElement {
      static observedAttributes = ['api-url', 'token', 'token-url', 'user', 'labels', 'toasts', 'banners', 'notices'];
      inbox?: InboxClient;
      #root = this.attachShadow({ mode: 'open' });
      #given: Pick<BelfryInbox, (typeof PROPERTIES)[number]> = {};
      #connection?: string;
      #token?: string;

      constructor() {
        super();
        this.#root.adoptedStyleSheets = [sheet];
        for (const name of PROPERTIES) {
          // The page may have set it before this script ran.
          this.#give(name, Reflect.get(this, name));
          Object.defineProperty(this, name, {
            get: () => this.#given[name],
            set: (value) => this.#give(name, value),
          });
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

      #give(name: (typeof PROPERTIES)[number], value: unknown) {
        const parsed = name === 'labels' && typeof value === 'string' ? JSON.parse(value) : value;
        this.#given[name] = parsed || undefined;
        this.#changed();
      }

      /** Waits for the rest of a framework's changes, so that they cause one connection. */
      #changed() {
        queueMicrotask(() => this.#apply());
      }

      #apply() {
        const { token, getToken } = this.#given;
        const apiUrl = this.getAttribute('api-url') ?? servedFrom ?? location.origin;
        const tokenUrl = this.getAttribute('token-url') ?? undefined;
        // `getToken` is often a new function on each render, which is no reason to connect again.
        const connection = JSON.stringify([this.isConnected, apiUrl, tokenUrl, this.getAttribute('user'), !getToken]);
        if (connection !== this.#connection) {
          this.#connection = connection;
          this.inbox?.close();
          render(null, this.#root);
          this.inbox = undefined;
          if (!this.isConnected) return;
          this.inbox = createInbox({ apiUrl, token, tokenUrl, getToken: getToken && (() => this.#given.getToken?.()) });
        } else if (token !== this.#token) this.inbox?.setToken(token);
        this.#token = token;
        if (this.inbox) this.#render(this.inbox);
      }

      #render(inbox: InboxClient) {
        const isOn = (name: string, byDefault: string) => (this.getAttribute(name) ?? byDefault) !== 'false';
        const shown = { toasts: isOn('toasts', 'false'), banners: isOn('banners', ''), notices: isOn('notices', '') };
        render(h(InboxApp, { inbox, root: this.#root, labels: this.#given.labels, ...shown }), this.#root);
      }
    },
  );
}
