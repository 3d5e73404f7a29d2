// What an operation has beside its changes to objects: changes to options, a chart's hooks, and its notes.
import { count } from '../../../shared/model/errors.ts';
import { applies, type Operation } from '../../../shared/model/operation.ts';
import { FieldDiff } from '../changes/field-diff.tsx';
import { Yaml } from '../parts/lines.tsx';
import { ObjectName, Text } from '../parts/text.tsx';

export function OptionChanges({ operation, isMember }: { operation: Operation; isMember?: boolean }) {
  const { resource, optionChanges = [] } = operation;
  if (optionChanges.length === 0) return null;
  return (
    <>
      <h2>{isMember ? `Options of ${resource}` : 'Options'}</h2>
      <div className="panel details">
        {optionChanges.map((field) => (
          <FieldDiff key={field.path} field={field} />
        ))}
      </div>
    </>
  );
}

/** `operations` has an operation, and if that is a group's, those of its members. */
export function Hooks({ operations }: { operations: Operation[] }) {
  const hooks = operations.flatMap(({ resource, hooks = [] }) => hooks.map((hook) => ({ ...hook, resource })));
  if (hooks.length === 0) return null;
  return (
    <details className="hooks">
      <summary>{count(hooks.length, 'hook')} of the chart, in the order in which they run</summary>
      <ul className="cards">
        {hooks.map(({ resource, event, id, weight, deletePolicies, content }) => (
          <li key={`${resource} ${event} ${id}`}>
            <details className="card busy">
              <summary>
                <span className="tag busy">{event}</span> <ObjectName id={id} />{' '}
                {operations.length > 1 && <span className="aside">in {resource}</span>}
              </summary>
              <div className="details">
                <p className="aside">
                  <Text>{`Weight ${weight}. Delete policy: ${deletePolicies.join(', ') || 'none'}.`}</Text>
                </p>
                {content && <Yaml value={content} />}
              </div>
            </details>
          </li>
        ))}
      </ul>
    </details>
  );
}

/** A chart's notes say how to use what is installed, so they are shown only once it is. */
export function Notes({ operation: { action, status, notes } }: { operation: Operation }) {
  if (!applies(action) || status !== 'succeeded' || !notes?.trim()) return null;
  return (
    <>
      <h2>The chart's notes</h2>
      <pre className="lines">
        <Text>{notes.trim().replaceAll('\t', '    ')}</Text>
      </pre>
    </>
  );
}
