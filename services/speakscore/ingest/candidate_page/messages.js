// Puts the page's own messages into the language of the test. One without a translation stays English.

import ja from "./ja.js";

const CATALOGUES = { ja };
const pattern = (english) => new RegExp(`^${english.replace(/[.()?]/g, "\\$&").replaceAll("{}", "(.+?)")}$`);
let translations = [];

export function translated(text) {
  for (const [english, translation] of translations) {
    const parts = english.exec(text);
    if (parts) return translation.replace(/\{(\d)\}/g, (_, number) => parts[number]);
  }
  return text;
}

export function setLanguage(code) {
  if (!Object.hasOwn(CATALOGUES, code) || document.documentElement.lang === code) return;
  document.documentElement.lang = code;
  translations = Object.entries(CATALOGUES[code]).map(([english, translation]) => [pattern(english), translation]);
  for (const element of document.querySelectorAll("[aria-label]")) {
    element.setAttribute("aria-label", translated(element.getAttribute("aria-label")));
  }
  for (const element of document.querySelectorAll("#more, #printable")) {
    element.textContent = translated(element.textContent);
  }
}
