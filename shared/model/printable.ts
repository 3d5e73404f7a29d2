export const unprintable = 'holds a line break or another unprintable character';

export const isPrintable = (text: string): boolean => !/[\p{Cc}\p{Cs}]/u.test(text);
