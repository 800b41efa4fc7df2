// The script that the stack serves as /inbox.js.
import { defineElement } from './element.ts';

// It runs as a classic script, which may not say `import.meta`, and as a module, which has no `currentScript`.
const script = (globalThis.document?.currentScript as HTMLScriptElement | null)?.src || Error().stack;
const servedFrom = /https?:\S+?(?=\/inbox\.js)/.exec(`${script}`)?.[0];

let failures = 0;
// A browser remembers a module that failed to load, so each further try needs another URL.
const loadPreferences = () =>
  import(`${servedFrom}/inbox-preferences.js?${failures}`).catch((error) => {
    failures++;
    throw error;
  });

defineElement(loadPreferences, servedFrom);
