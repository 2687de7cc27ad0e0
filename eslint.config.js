import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: [".venv/", "build/", "dist/"] },
  js.configs.recommended,
  { rules: { eqeqeq: ["error", "smart"], "prefer-const": "error" } },
  { files: ["sketchsql/web/static/**"], languageOptions: { globals: globals.browser } },
  { files: ["examples/node/**"], languageOptions: { globals: globals.node } },
];
