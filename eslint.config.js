import js from "@eslint/js";
import hooks from "eslint-plugin-react-hooks";
import { defineConfig, globalIgnores } from "eslint/config";
import typescript from "typescript-eslint";

export default defineConfig(
  globalIgnores(["**/dist", "target", "**/generated", "canisters/apps/*/web", "test-results", "**/.venv"]),
  js.configs.recommended,
  typescript.configs.strict,
  {
    files: ["frontend/{shell,ui}/src/**", "canisters/apps/*/ui/**"].map((it) => `${it}/*.{ts,tsx}`),
    extends: [hooks.configs.flat.recommended],
  },
  {
    files: ["crates/author/template/plain/web/*.js"],
    languageOptions: { globals: { document: "readonly" } },
  },
);
