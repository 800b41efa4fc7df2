import { render } from 'preact';
import { applyAppearance } from './appearance.ts';
import { closeDialog } from './parts/dialog.tsx';
import { onRedraw } from './redraw.ts';
import { session } from './session.ts';
import { Shell } from './shell.tsx';
import { signInFromLink } from './sign-in.ts';
import { SignIn } from './views/sign-in.tsx';

// Deferred, so that a component's effect can ask for a redraw.
onRedraw(() =>
  queueMicrotask(() => {
    applyAppearance();
    render(session ? <Shell key={session.key} session={session} /> : <SignIn />, document.body);
  }),
);

const arrive = () => signInFromLink().then(closeDialog);
addEventListener('hashchange', arrive);
applyAppearance();
arrive();
