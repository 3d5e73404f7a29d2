import { ChevronDown, ChevronRight } from 'lucide-react';
import { actionWords } from '../../../shared/display/change-actions.ts';
import { fieldName, objectList, objectName } from '../../../shared/display/kubectl-names.ts';
import { count } from '../../../shared/model/errors.ts';
import { overlaps } from '../../../shared/model/json.ts';
import type { ChangeAction } from '../../../shared/model/operation.ts';
import type { Tone } from '../parts/badge.tsx';
import { Lines, Yaml } from '../parts/lines.tsx';
import { ObjectName, Text } from '../parts/text.tsx';
import type { Entry, ObjectChange } from './entries.ts';
import { FieldDiff } from './field-diff.tsx';

const tones: Record<ChangeAction, Tone> = {
  create: 'good',
  update: 'warning',
  replace: 'bad',
  delete: 'bad',
  adopt: 'busy',
  release: 'busy',
  unchanged: 'quiet',
};

/** `drift` words each change as what was found. */
export type Wording = 'plan' | 'drift';

export function ActionTag({ action, wording }: { action: ChangeAction; wording: Wording }) {
  const { sign, drift } = actionWords[action];
  if (wording === 'drift')
    return <span className={`tag ${action === 'unchanged' ? 'quiet' : 'warning'}`}>{drift}</span>;
  return (
    <span className={`tag ${tones[action]}`}>
      <code aria-hidden>{sign}</code> {action === 'release' ? 'let go' : action}
    </span>
  );
}

interface Props {
  entry: Entry;
  wording: Wording;
  isOpen: boolean;
  toggle(): void;
}

export function EntryCard({ entry: { action, objects, fields }, wording, isOpen, toggle }: Props) {
  const change = objects.length === 1 ? objects[0] : undefined;
  const { content, note, unchecked, drain, cascade, forcedBy, dataLoss, member } = change ?? {};
  const hasDetails = Boolean(objects[0].fields.length || content || note || unchecked || drain || cascade || forcedBy);
  const summary = (
    <>
      <ActionTag action={action} wording={wording} />
      {change ? <ObjectName id={change.id} /> : <span>The same on {objects.length} objects</span>}
      {member && <span className="aside">in {member}</span>}
      {cascade && <span className="tag bad">takes {count(cascade.length, 'other object')} along</span>}
      {dataLoss && <span className="tag loss">data loss</span>}
    </>
  );
  return (
    <div className={`card ${wording === 'drift' ? 'warning' : tones[action]}`}>
      {hasDetails ? (
        <button type="button" className="summary" aria-expanded={isOpen} onClick={toggle}>
          {isOpen ? <ChevronDown aria-hidden /> : <ChevronRight aria-hidden />}
          {summary}
        </button>
      ) : (
        <div className="summary plain">{summary}</div>
      )}
      {hasDetails && isOpen && (
        <div className="details">
          {fields.map((field) => (
            <FieldDiff
              key={`${field.path} ${field.before === undefined}`}
              field={field}
              forces={forcedBy?.some((path) => overlaps(path, field.path))}
            />
          ))}
          {change ? <Remarks change={change} shownFields={fields.length} /> : <Names objects={objects} />}
          {content && <Yaml value={content} isNew />}
        </div>
      )}
    </div>
  );
}

function Remarks({ change, shownFields }: { change: ObjectChange; shownFields: number }) {
  const { fields, forcedBy = [], note, unchecked, drain, cascade, dataLoss } = change;
  const remarks = [
    fields.length > shownFields &&
      `And ${count(fields.length - shownFields, 'change')} in common with other objects, below.`,
    ...forcedBy.map((path) => !fields.some((field) => overlaps(path, field.path)) && `Forced by ${fieldName(path)}.`),
    note,
    drain && `A drain moves ${count(drain.pods, 'pod')} off ${count(drain.nodes, 'Node')}.`,
    unchecked && `Not checked by the server: ${unchecked}`,
    cascade && 'These go along:',
  ];
  const along = (id: string) => `${objectName(id)}${dataLoss?.includes(id) ? ' (holds data)' : ''}`;
  return (
    <>
      {remarks.map(
        (remark) =>
          remark && (
            <p key={remark} className="aside">
              <Text>{remark}</Text>
            </p>
          ),
      )}
      {cascade && <Lines lines={cascade.map((id) => ({ kind: 'removed', text: along(id) }))} />}
    </>
  );
}

function Names({ objects }: { objects: ObjectChange[] }) {
  const texts = [...new Set(objects.map(({ member }) => member))].flatMap((member) => {
    const lines = objectList(objects.flatMap((one) => (one.member === member ? one.id : [])));
    return member ? lines.map((line) => `${member}: ${line}`) : lines;
  });
  return <Lines isDiff={false} lines={texts.map((text) => ({ kind: 'hidden', text }))} />;
}
