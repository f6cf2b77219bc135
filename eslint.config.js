import js from "@eslint/js";
import globals from "globals";

// What dom.js and player.js define for the studio, which loads them before its modules.
const SHARED = ["byId", "make", "clockText", "clamp", "Player"];

export default [
  js.configs.recommended,
  {
    files: ["core/vbgm/exporting/audition/web/*.js"],
    languageOptions: { sourceType: "script", globals: globals.browser },
    // These are joined into one script, so they use each other's names. ESLint sees one file at a
    // time, and leaves undefined names to TypeScript, which sees each page whole.
    rules: { "no-undef": "off", "no-unused-vars": ["error", { vars: "local" }] },
  },
  {
    files: ["core/vbgm/studio/web/**/*.js"],
    languageOptions: {
      globals: {
        ...globals.browser,
        ...Object.fromEntries(SHARED.map((name) => [name, "readonly"])),
      },
    },
  },
];
