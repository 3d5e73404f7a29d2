import { useEffect } from 'react';
import { Link, Route, Switch, useLocation } from 'wouter';
import { OperationView } from './operation/operation-view.tsx';
import { Overview } from './overview/overview.tsx';
import { CrashGuard } from './parts/crash-guard.tsx';
import { Heading } from './parts/heading.tsx';
import { useAbout } from './queries.ts';
import { ResourceView } from './resource/resource-view.tsx';

/**
 * A link opens a view at its top, while a filter or a selection stays in place. The browser restores the
 * position for the back button by itself.
 */
function useScrollToTop(): void {
  useEffect(() => {
    let path = location.pathname;
    function onMove({ type }: Event): void {
      if (type === 'pushState' && location.pathname !== path) scrollTo(0, 0);
      path = location.pathname;
    }
    const listening = new AbortController();
    for (const type of ['pushState', 'popstate']) addEventListener(type, onMove, { signal: listening.signal });
    return () => listening.abort();
  }, []);
}

export function App() {
  const about = useAbout().data;
  const [path] = useLocation();
  useScrollToTop();
  return (
    <>
      <header className="top">
        <Link href="/" className="brand">
          <img src="/assets/icon.svg" alt="" width={24} height={24} />
          Davit
        </Link>
        {about && (
          <span className="server">
            Server <code>{about.server}</code>
          </span>
        )}
      </header>
      <main>
        <CrashGuard path={path}>
          <Switch>
            <Route path="/" component={Overview} />
            <Route path="/resources/:name/:tab?">
              {({ name, tab }) => <ResourceView key={name} name={name} tab={tab} />}
            </Route>
            <Route path="/operations/:id">{({ id }) => <OperationView key={id} id={id} />}</Route>
            <Route>
              <Heading title="No such page" />
              <p>
                The console has nothing at this address. <Link href="/">See all resources</Link>.
              </p>
            </Route>
          </Switch>
        </CrashGuard>
      </main>
    </>
  );
}
