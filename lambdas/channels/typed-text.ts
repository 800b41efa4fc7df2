/** Full-width forms come from Chinese keyboards, and invisible marks from copying out of contact lists. */
export const typed = (text: string) =>
  text
    .normalize('NFKC')
    .replace(/\p{Cf}/gu, '')
    .trim();
