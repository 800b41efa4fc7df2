declare module '*/inbox.css' {
  const text: string;
  export default text;
}
