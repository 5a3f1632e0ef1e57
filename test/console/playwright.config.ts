import { execSync } from 'node:child_process';
import { defineConfig } from '@playwright/test';
import '../support/offline';

const onPath = (program: string) => execSync(`command -v ${program}`, { encoding: 'utf8' }).trim();

export default defineConfig({
  testMatch: '*.spec.ts',
  outputDir: '../../.cache/console',
  // Left to tsx, since Playwright's compiler can't follow an `import()` of a TypeScript file.
  build: { external: ['**/lambda/**', '**/test/fixtures/**'] },
  workers: 1,
  forbidOnly: true,
  reporter: 'list',
  timeout: 240_000,
  expect: { timeout: 20_000 },
  use: { viewport: { width: 1200, height: 760 }, actionTimeout: 20_000, screenshot: 'only-on-failure' },
  projects: [
    {
      name: 'chromium',
      use: {
        permissions: ['clipboard-read', 'clipboard-write'],
        launchOptions: {
          executablePath: process.env.CHROMIUM || onPath('chromium'),
          args: [
            '--disable-gpu',
            '--disable-quic',
            '--no-first-run',
            '--disable-background-networking',
            '--disable-component-update',
            '--disable-sync',
          ],
        },
      },
    },
    {
      name: 'firefox',
      grep: /a key is created, copied|a toolkit is created|OpenAPI document are|records are filtered|a map's entry/,
      use: {
        browserName: 'firefox',
        // The stock browser, over WebDriver BiDi.
        channel: 'moz-firefox',
        launchOptions: {
          executablePath: process.env.FIREFOX || onPath('firefox-esr'),
          // With this, Firefox stops rather than connect beyond the machine.
          env: { ...process.env, MOZ_DISABLE_NONLOCAL_CONNECTIONS: '1' },
          firefoxUserPrefs: {
            'network.dns.disabled': true,
            'app.update.disabledForTesting': true,
            'datareporting.policy.dataSubmissionEnabled': false,
            'datareporting.healthreport.uploadEnabled': false,
            // Lets a test read what the page copied.
            'dom.events.testing.asyncClipboard': true,
          },
        },
      },
    },
  ],
});
