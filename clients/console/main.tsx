import { render } from 'preact';

render(
  <main>
    <h1>Belfry console</h1>
  </main>,
  document.body,
);
