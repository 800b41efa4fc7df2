declare module '*/inbox.css' {
  const text: string;
  export default text;
}

declare module '*/preferences.css' {
  const text: string;
  export default text;
}
