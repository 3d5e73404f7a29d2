import { Fragment, type ReactNode, useEffect, useRef } from 'react';
import { Link } from 'wouter';
import { printable } from '../../../shared/display/printable.ts';
import { splitMemberName } from '../../../shared/model/names.ts';
import { resourceAddress } from '../addresses.ts';

interface Props {
  title: string;
  /** The names of the resources that lead to this view from the overview. */
  trail?: string[];
  children?: ReactNode;
}

/** A resource's name, after that of its group if it has one. */
export const trailTo = (name: string): string[] => [splitMemberName(name)?.group ?? [], name].flat();

/** The top of a view. It takes the focus, so that the keyboard and screen readers start from the new view. */
export function Heading({ title, trail, children }: Props) {
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => heading.current?.focus({ preventScroll: true }), []);
  useEffect(() => {
    document.title = `${printable(title)} · Davit`;
  }, [title]);
  return (
    <>
      {trail && (
        <nav aria-label="Breadcrumb" className="trail">
          <Link href="/">Resources</Link>
          {trail.map((name) => (
            <Fragment key={name}>
              <span aria-hidden>/</span>
              <Link href={resourceAddress(name)}>{printable(name)}</Link>
            </Fragment>
          ))}
        </nav>
      )}
      <div className="heading">
        <h1 ref={heading} tabIndex={-1}>
          {printable(title)}
        </h1>
        {children}
      </div>
    </>
  );
}
