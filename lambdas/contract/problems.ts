import * as z from 'zod';

/** The body of every refusal, as in RFC 9457. */
export const ProblemDetails = z.object({
  title: z.string(),
  status: z.int(),
  code: z.string().describe('Stable, for programs.'),
  detail: z.string().describe('Names the field and the cause, for people.'),
});
export type ProblemDetails = z.output<typeof ProblemDetails>;
