// The inputs of the dialogs. Each also gives its words of the command, so that the two cannot differ.
import { type ReactNode, useState } from 'react';

interface Input<Value> {
  /** Undefined if the input is empty or not ticked. */
  value: Value | undefined;
  words: string[];
  element: ReactNode;
}

export function useTextInput(label: string, flag: string, placeholder?: string): Input<string> {
  const [text, setText] = useState('');
  const value = text.trim() || undefined;
  return {
    value,
    words: value ? [flag, value] : [],
    element: (
      <label className="input">
        {label}
        <input
          value={text}
          maxLength={1000}
          placeholder={placeholder}
          onChange={({ target }) => setText(target.value)}
        />
      </label>
    ),
  };
}

/** A checkbox that is not `offered` has neither an element nor a value. */
export function useCheckbox(label: string, flag: string, offered = true): Input<true> {
  const [isTicked, setTicked] = useState(false);
  const value = (offered && isTicked) || undefined;
  return {
    value,
    words: value ? [flag] : [],
    element: offered && (
      <label className="checkbox">
        <input type="checkbox" checked={isTicked} onChange={({ target }) => setTicked(target.checked)} />
        {label}
      </label>
    ),
  };
}
