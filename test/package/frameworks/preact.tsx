/** @jsxImportSource preact */
// Type-checked inside a project that has installed the package.
import 'belfry/preact';

export const tag = <belfry-inbox api-url="/" getToken={() => 't'} onbelfry-count={({ detail }) => detail.unread} />;
// @ts-expect-error: there is no such theme
export const wrong = <belfry-inbox theme="blue" />;
