import type { TaskAction, TaskTypeName } from '../contract/tasks.ts';
import type { Settings } from '../directory/tenants.ts';
import type { User } from '../directory/users.ts';
import type { Brief } from '../intake/start-task.ts';
import { noticeTask } from '../notices/task-type.ts';
import type { Row } from '../notifications/notification.ts';
import type { Running, Task } from './task.ts';

export interface TaskContext {
  services: Running;
  task: Task;
  brief: Brief;
}

/** What sets a type of task apart from a plain send. A crash can repeat any of these, so each must be idempotent. */
export interface TaskType {
  /** The sort key of each recipient's row, in place of one made from the scene and the key. */
  rowName?(context: TaskContext): string;
  /**
   * Runs before a batch writes these rows, and may edit them. Each has its content, and none has been opened.
   * A row whose key turns out to be taken is not written, nor one for which it gives a reason to skip it.
   */
  beforeRows?(
    context: TaskContext & { settings: Settings },
    recipients: { user: User; row: Row }[],
  ): Promise<(string | undefined)[]>;
  /** Runs with the rows that a batch has written, or has found written after a crash, before it counts them. */
  afterRows?(context: TaskContext, rows: Row[]): Promise<void>;
  /** Runs first when the batch's last run broke off, even if the task has been stopped since. */
  afterFault?(context: TaskContext): Promise<unknown>;
  refuses?: TaskAction[];
}

export const TYPES: Partial<Record<TaskTypeName, TaskType>> = {
  notice: noticeTask,
  schedule: { refuses: ['recall', 'retry'] },
};
