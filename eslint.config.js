import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: [".venv/", "build/", "**/dist/"] },
  js.configs.recommended,
  { rules: { eqeqeq: ["error", "smart"], "prefer-const": "error" } },
  { files: ["sketchsql/web/static/**", "examples/web/**", "tools/**"], languageOptions: { globals: globals.browser } },
  { files: ["js/src/**"], languageOptions: { globals: globals["shared-node-browser"] } },
  { files: ["examples/node/**", "tools/bench/*.js"], languageOptions: { globals: globals.node } },
  { files: ["tests/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
