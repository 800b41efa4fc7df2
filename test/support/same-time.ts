/** A script that sets `Date` to the runtime's time, for a page or a command that works out times of its own. */
export const sameTimeAs = (runtime) => `{
  const realNow = Date.now;
  const now = () => realNow() + ${runtime.now() - Date.now()};
  globalThis.Date = new Proxy(Date, {
    construct: (target, args, newTarget) => Reflect.construct(target, args.length ? args : [now()], newTarget),
    get: (target, name) => (name === 'now' ? now : target[name]),
  });
}`;
