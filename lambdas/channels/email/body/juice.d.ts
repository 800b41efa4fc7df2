/** The same as `juice`, less what reads files and fetches style sheets. */
declare module 'juice/client' {
  export { default } from 'juice';
}
