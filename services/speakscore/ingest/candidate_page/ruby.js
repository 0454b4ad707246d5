// Shows `<ruby>` in an item's text as furigana. The text is never parsed as HTML, so other markup stays text.

const RUBY = /<ruby\b[^<>]*>((?:(?!<ruby\b).)*?)<\/ruby\s*>/is;
const FALLBACK = /<rp\b[^<>]*>[^<]*(?:<\/rp\s*>)?|<\/?rb\b[^<>]*>/gi;
const ANNOTATION = /<rt\b[^<>]*>([^<]*)(?:<\/rt\s*>)?/i;

function element(name, ...children) {
  const made = document.createElement(name);
  made.append(...children);
  return made;
}

/** Splits at a pattern with one group, and makes an element of each match. */
const marked = (text, pattern, make) =>
  text.split(pattern).map((piece, index) => (index % 2 ? make(piece) : piece)).filter(Boolean);

export const withRuby = (text) =>
  marked(text ?? "", RUBY, (content) =>
    element("ruby", ...marked(content.replace(FALLBACK, ""), ANNOTATION, (kana) => element("rt", kana))),
  );
