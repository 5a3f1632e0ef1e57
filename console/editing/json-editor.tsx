import { json } from '@codemirror/lang-json';
import { HighlightStyle, syntaxHighlighting } from '@codemirror/language';
import { setDiagnostics } from '@codemirror/lint';
import { tags } from '@lezer/highlight';
import { basicSetup, EditorView } from 'codemirror';
import { type ReactNode, useEffect, useEffectEvent, useRef } from 'react';
import { STYLE_NONCE } from '../shell/nonce';
import { placeOf } from './json-text';

interface JsonEditorProps {
  readonly label: string;
  /** The editor owns its text from then on. Give it a new `key` to start again. */
  readonly initial: string;
  readonly onChange: (text: string) => void;
  /** Underlined at the place that it names. */
  readonly fault?: Error | null;
}

const COLOURS = HighlightStyle.define([
  { tag: tags.propertyName, color: 'var(--accent-text)' },
  { tag: tags.string, color: 'var(--good)' },
  { tag: [tags.number, tags.bool, tags.null], color: 'var(--warn)' },
]);

/** Tab leaves the editor, as it does any other field. */
export function JsonEditor({ label, initial, onChange, fault }: JsonEditorProps): ReactNode {
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const changed = useEffectEvent(onChange);
  const create = useEffectEvent(
    () =>
      new EditorView({
        parent: parent.current as HTMLElement,
        doc: initial,
        extensions: [
          basicSetup,
          json(),
          syntaxHighlighting(COLOURS),
          EditorView.lineWrapping,
          EditorView.cspNonce.of(STYLE_NONCE),
          EditorView.contentAttributes.of({ 'aria-label': label, tabindex: '0' }),
          EditorView.updateListener.of(({ docChanged, state }) => {
            if (!docChanged) return;
            changed(state.doc.toString());
            // The form around it hears of typing, but not of an edit that the editor makes itself, such as a deletion.
            parent.current?.dispatchEvent(new Event('input', { bubbles: true }));
          }),
        ],
      }),
  );

  useEffect(() => {
    view.current = create();
    return () => view.current?.destroy();
  }, []);

  useEffect(() => {
    const editor = view.current as EditorView;
    const place = fault && placeOf(fault, editor.state.doc.toString());
    editor.dispatch(
      setDiagnostics(editor.state, place ? [{ ...place, severity: 'error', message: fault.message }] : []),
    );
  }, [fault]);

  return <div ref={parent} className="editor" />;
}
