/** A command's position among the commands for its resource, which can arrive in any order. */
export interface Order {
  /** The sender's counter, as digits, because it may not fit a double. */
  sequence?: string;
  /** When the command was sent. */
  time: number;
  /** The operation's ID, which sorts by arrival. */
  operation: string;
}

/** The last command that ran, and the highest sequence of any before it. */
export interface LastOrder extends Order {
  highest?: string;
}

export function isOlder(command: Order, last: LastOrder | undefined): boolean {
  if (!last || last.operation === command.operation) return false;
  if (command.sequence !== undefined && last.highest !== undefined) {
    const lead = BigInt(command.sequence) - BigInt(last.highest);
    if (lead < 0n) return true;
    if (lead > 0n && last.sequence !== undefined) return false;
  }
  return command.time === last.time ? command.operation < last.operation : command.time < last.time;
}

export function advanced(command: Order, last: LastOrder | undefined): LastOrder {
  return { ...command, highest: command.sequence ?? last?.highest };
}
