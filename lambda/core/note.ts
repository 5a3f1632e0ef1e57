/** What a write has to say about one tool, source or toolkit: why it was skipped, or a warning. */
export interface Note {
  readonly name: string;
  readonly reason: string;
}
