import react from "@vitejs/plugin-react";
import { defineConfig, type UserConfig } from "vite";

const shared = {
  outDir: "../api/static",
  emptyOutDir: false,
  // Lower targets have light-dark() rewritten, and the theme switch would then do nothing.
  cssTarget: ["chrome123", "firefox120", "safari17.5"],
  reportCompressedSize: false,
};

const script = (input: string, entryFileNames: string): UserConfig["build"] => ({
  ...shared,
  copyPublicDir: false,
  modulePreload: false,
  rolldownOptions: {
    input,
    output: { entryFileNames },
    preserveEntrySignatures: "allow-extension",
    checks: { moduleLevelDirective: false },
  },
});

const MODES: Record<string, UserConfig> = {
  sdk: { build: script("src/sdk/served.ts", "sdk.js") },
  widget: {
    build: script("src/widget/mount.tsx", "widget-core.js"),
    // The same components as the app, on a runtime a tenth the size.
    resolve: { alias: { react: "preact/compat", "react-dom": "preact/compat" } },
  },
};

export default defineConfig(({ mode }) => ({
  base: "./",
  logLevel: "warn",
  ...(MODES[mode] ?? {
    plugins: [react()],
    build: {
      ...shared,
      chunkSizeWarningLimit: 800,
      rolldownOptions: {
        checks: { moduleLevelDirective: false },
        input: ["index.html", "console.html", "diagram.html"],
      },
    },
    server: { proxy: { "^/(api|aisvc|preview|diagram$)": "http://127.0.0.1:8000" } },
  }),
}));
