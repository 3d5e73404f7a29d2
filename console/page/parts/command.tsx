import { Check, Copy } from 'lucide-react';
import { useState } from 'react';
import { commandLine } from '../../../shared/display/command-line.ts';
import { useAbout } from '../queries.ts';

/** A `davit` command, ready to paste into the terminal that the console was started from. */
export function Command({ words }: { words: string[] }) {
  const flags = useAbout().data?.flags ?? [];
  const line = commandLine([...words, ...flags]);
  const [copied, setCopied] = useState('');
  return (
    <div className="command">
      <code>{line}</code>
      <button type="button" onClick={() => navigator.clipboard.writeText(line).then(() => setCopied(line))}>
        {copied === line ? <Check aria-hidden /> : <Copy aria-hidden />}
        {copied === line ? 'Copied' : 'Copy'}
      </button>
    </div>
  );
}
