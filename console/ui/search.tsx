import { Search } from 'lucide-react';
import { type ReactNode, useMemo } from 'react';
import { withoutSecret } from '../../cli/callers';

interface Searchable {
  readonly name: string;
  readonly title?: string;
  readonly description?: string;
}

/** Those whose name, title and description hold every word, as with the API's `q`. */
export function useMatches<T extends Searchable>(items: readonly T[], search: string): T[] {
  const texts = useMemo(
    () => items.map(({ name, title, description }) => [name, title, description].join(' ').toLowerCase()),
    [items],
  );
  return useMemo(() => {
    const words = search.toLowerCase().split(/\s+/);
    return items.filter((_, index) => words.every((word) => texts[index]?.includes(word)));
  }, [items, texts, search]);
}

interface SearchBoxProps {
  readonly label: string;
  readonly value: string;
  readonly onChange: (value: string) => void;
  readonly onBlur?: () => void;
}

/** A search goes into the URL, so it never holds a key's secret. */
export function SearchBox({ label, value, onChange, onBlur }: SearchBoxProps): ReactNode {
  return (
    <div className="search">
      <Search />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        spellCheck={false}
        value={value}
        onChange={(event) => onChange(withoutSecret(event.target.value))}
        onBlur={onBlur}
      />
    </div>
  );
}
