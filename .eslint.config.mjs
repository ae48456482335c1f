import { createRequire } from "node:module";

// "./dev lint" installs the packages here.
const require = createRequire(new URL("build/tools/js/", import.meta.url));

export default [
  require("@eslint/js").configs.recommended,
  // The type checker knows the names of the browser and of Node.js, and reports the rest.
  { rules: { "no-undef": "off", eqeqeq: "error", "prefer-const": "error" } },
];
