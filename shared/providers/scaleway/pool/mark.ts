import type { Pool } from '../api/answers.ts';

/** A pool has nowhere but its tags to carry our mark. */
export const markPrefix = 'davit-mark=';

const isMark = (tag: string) => tag.startsWith(markPrefix);

export const markOf = ({ tags }: Pool): string | undefined => tags.find(isMark)?.slice(markPrefix.length);

export const withoutMark = (tags: string[]): string[] => tags.filter((tag) => !isMark(tag));

export const withMark = (tags: string[], mark: string): string[] => [...withoutMark(tags), markPrefix + mark];
