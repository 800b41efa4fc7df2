/** What a tab tells the site's other tabs of who is signed in. */
interface SignInNews {
  /** Empty for nobody, and left out by a tab that no longer knows. */
  user?: string;
  /** Whom the page has just signed out. */
  left?: string;
  /** The page is only being left, which is no reason to wake a hidden tab. */
  leaving?: true;
}

/** A page often changes before its server has ended the session. */
const SECOND_LOOK_MS = 3000;

/**
 * A token stays good after a sign-out, so a tab must be told to let go of it. `recheck` asks the site who is signed in,
 * where it can be asked. Gives a function that tells the other tabs.
 */
export function watchSignOut(
  name: string,
  tab: { user(): string; recheck(): void; signOut(): void },
  life: AbortController,
) {
  const channel = new BroadcastChannel(name);
  const tell = (news: SignInNews) => life.signal.aborted || channel.postMessage(news);
  const recheck = () => life.signal.aborted || tab.recheck();
  const whenSeen = () => document.hidden || recheck();
  channel.onmessage = ({ data: { user, left, leaving } }: MessageEvent<SignInNews>) => {
    if (leaving) return whenSeen();
    if (user === tab.user()) return;
    if (left && left === tab.user()) tab.signOut();
    recheck();
    setTimeout(recheck, SECOND_LOOK_MS);
  };
  // The page that follows a sign-out may have no inbox to tell of it.
  addEventListener('pagehide', () => tell({ leaving: true }), life);
  document.addEventListener('visibilitychange', whenSeen, life);
  life.signal.addEventListener('abort', () => channel.close());
  return tell;
}
