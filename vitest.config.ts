import { defineConfig } from "vitest/config";
import { pageAssets } from "./page-assets.config.ts";

export default defineConfig({
  define: pageAssets,
  test: {
    include: ["test/**/*.test.ts"],
    setupFiles: ["test/support/setup.ts"],
    testTimeout: 120_000,
  },
});
