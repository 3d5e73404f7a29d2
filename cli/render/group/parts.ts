// Splits the plans of members that share a key, so that what is the same on several connections is said once.
import { inOrder, stringifyJson } from '../../../shared/model/json.ts';
import type { Change, FieldChange, Hook } from '../../../shared/model/operation.ts';
import { gather, type Member, type MemberOperations, ownOperation, type Some } from './members.ts';

/** What the plans of exactly these members have in common. */
export interface Part {
  members: Some<Member>;
  options: FieldChange[];
  changes: Change[];
  hooks: Hook[];
}

type Piece = Partial<Omit<Part, 'members'>>;

function piecesOf(member: Member, operations: MemberOperations): Piece[] {
  const { optionChanges = [], changes = [], hooks = [] } = ownOperation(member, operations) ?? {};
  return [
    ...optionChanges.map((option) => ({ options: [option] })),
    ...changes.filter(({ action }) => action !== 'unchanged').map((change) => ({ changes: [change] })),
    // Hooks stay together, because their order is part of the plan.
    ...(hooks.length > 0 ? [{ hooks }] : []),
  ];
}

/** The part that most members share comes first. */
export function partsOf(members: Member[], operations: MemberOperations): Part[] {
  const found = members.flatMap((member) => piecesOf(member, operations).map((piece) => ({ member, piece })));
  const shared = gather(found, ({ piece }) => stringifyJson(inOrder(piece))).map(([first, ...rest]) => ({
    piece: first.piece,
    having: [first.member, ...rest.map(({ member }) => member)] satisfies Some<Member>,
  }));
  return gather(shared, ({ having }) => having.map(({ id }) => id).join())
    .map((pieces) => ({
      members: pieces[0].having,
      options: pieces.flatMap(({ piece }) => piece.options ?? []),
      changes: pieces.flatMap(({ piece }) => piece.changes ?? []),
      hooks: pieces.flatMap(({ piece }) => piece.hooks ?? []),
    }))
    .sort((a, b) => b.members.length - a.members.length);
}
