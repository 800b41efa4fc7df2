import { LIST_DAYS } from './lists.ts';

/** The bucket's folders, and after how many days each one's files are deleted. Attachments go with their messages. */
export const FOLDERS = {
  uploads: 7,
  lists: LIST_DAYS + 1,
  exports: 7,
  archive: undefined,
  attachments: undefined,
} as const;
export type Folder = keyof typeof FOLDERS;

/** The second part of a path is its tenant. */
export type FilePath = `${Folder}/${string}`;
