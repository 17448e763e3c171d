import { defineConfig } from "vitest/config";

export default defineConfig({
  // Generous, since they may share a small machine with the Python tests.
  test: { include: ["tests/**/*.test.{ts,tsx}"], testTimeout: 30_000 },
});
