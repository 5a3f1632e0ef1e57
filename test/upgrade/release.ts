/** A folder in releases/: what one release wrote, answered and synthesized. `capture.ts` makes it. */
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseJson, stringifyJson } from '../../lambda/core/json';
import type { Exchange } from './exchanges';
import type { Published } from './publish';
import type { Templates } from './templates';

const FOLDER = join(__dirname, 'releases');

/** The rules of AWS, so that keys and policies count. */
export const SETTINGS = { requireKeys: true, defaultTargets: 'public-https' } as const;

export interface Facts {
  /** When the data folder was closed. */
  readonly writtenAt: number;
  readonly keys: Record<string, { id: string; api_key: string }>;
  readonly published: Published[];
}

export class Release {
  static all() {
    return readdirSync(FOLDER, { withFileTypes: true })
      .filter((entry) => entry.isDirectory())
      .map(({ name }) => new Release(name));
  }

  readonly folder: string;
  readonly data: string;

  constructor(readonly name: string) {
    this.folder = join(FOLDER, name);
    this.data = join(this.folder, 'data');
  }

  get facts() {
    return this.read<Facts>('facts')[0];
  }

  get exchanges() {
    return this.read<Exchange>('exchanges');
  }

  get templates(): Templates {
    return Object.fromEntries(this.read<[string, Templates[string]]>('templates'));
  }

  write(name: 'facts' | 'exchanges' | 'templates', lines: readonly unknown[]) {
    writeFileSync(join(this.folder, `${name}.jsonl`), lines.map((line) => `${stringifyJson(line)}\n`).join(''));
  }

  private read<T>(name: string) {
    const lines = readFileSync(join(this.folder, `${name}.jsonl`), 'utf8').trim();
    return lines.split('\n').map((line) => parseJson(line) as T);
  }
}
