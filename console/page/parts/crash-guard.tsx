import { Component, type ReactNode } from 'react';
import { Link } from 'wouter';
import { Heading } from './heading.tsx';
import { Text } from './text.tsx';

interface Props {
  /** Another path gets another try. */
  path: string;
  children: ReactNode;
}

interface State {
  path: string;
  error?: string;
}

/** React empties the whole page if a view throws, as one may on an answer from a newer server. */
export class CrashGuard extends Component<Props, State> {
  override state: State = { path: this.props.path };

  static getDerivedStateFromError = (error: unknown) => ({ error: String(error) });

  static getDerivedStateFromProps = ({ path }: Props, state: State) =>
    path === state.path ? null : { path, error: undefined };

  override render() {
    if (this.state.error === undefined) return this.props.children;
    return (
      <>
        <Heading title="The console cannot show this view" />
        <p>
          <Text>{this.state.error}</Text>
        </p>
        <p>
          Reload the page, or <Link href="/">see all resources</Link>. If the server is newer than the command, update
          the command.
        </p>
      </>
    );
  }
}
