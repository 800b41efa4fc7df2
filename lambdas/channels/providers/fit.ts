/** For users' text in a subject or a field, where a line break would be refused or would start a new header. */
export const oneLine = (text: string) => text.replace(/[\p{Cc}\u2028\u2029]+/gu, ' ');

let graphemes: Intl.Segmenter | undefined;

/** The text or, if that does not fit, as many whole characters of it as do, with an ellipsis. */
export function cutToFit(text: string, fits: (text: string) => boolean): string {
  if (fits(text)) return text;
  graphemes ??= new Intl.Segmenter();
  const segments = graphemes.segment(text);
  const cutAt = (index: number) => `${text.slice(0, segments.containing(index)?.index ?? 0)}…`;
  let [low, high] = [0, text.length - 1];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (fits(cutAt(middle))) low = middle;
    else high = middle - 1;
  }
  return cutAt(low);
}

/** How long a provider may keep trying, within the range that it takes. */
export function secondsToLive(expiresAt: number | undefined, longest: number): number | undefined {
  return expiresAt && Math.max(1, Math.min(longest, Math.ceil((expiresAt - Date.now()) / 1000)));
}
