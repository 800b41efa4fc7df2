import { chromium } from 'playwright-core';
import { findProgram } from './programs.ts';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];
const LOOPBACK_ONLY = '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost';

/** Chromium would render its address bar's pop-ups for each new context, at more cost than the page under test. */
const ADDRESS_BAR = 'WebUIOmniboxPopup,WebUIOmniboxAimPopup';
/** Only the last such switch counts, so this repeats what Playwright turns off for steady and quiet runs. */
const AS_PLAYWRIGHT = [
  'AimEnabled,AvoidCorsURLLoaderRestartOnRedirect,AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose',
  'HttpsFirstBalancedModeAutoEnable,HttpsUpgrades,LensOverlay,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints',
  'PaintHolding,PreconnectToSearch,ThirdPartyStoragePartitioning',
];

export const MISSING = 'No browser was found. Put chromium on the PATH, or set CHROMIUM_PATH to a Chromium or Chrome.';

export const executablePath = process.env.CHROMIUM_PATH || findProgram(...NAMES);

export const launch = () =>
  chromium.launch({
    executablePath,
    args: ['--disable-background-networking', LOOPBACK_ONLY, `--disable-features=${ADDRESS_BAR},${AS_PLAYWRIGHT}`],
  });
