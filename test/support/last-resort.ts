/** Jest's global teardown. What leak-guard.ts has named is still running, and must end the run as a failure, not a hang. */
const PATIENCE_MS = 30_000;

export default function failIfStillRunning({ watch, watchAll }: { watch: boolean; watchAll: boolean }) {
  if (watch || watchAll) return;
  setTimeout(() => {
    console.error(`The tests are over, but jest is kept alive by: ${process.getActiveResourcesInfo().join(', ')}`);
    process.exit(1);
  }, PATIENCE_MS).unref();
}
