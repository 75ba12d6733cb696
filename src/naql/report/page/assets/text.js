// Renders text in its language's direction and font, with highlights that do not break letter shaping.

const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;
const WORD_CHARACTER = /[\p{L}\p{M}\u200c\u200d]/u;
const GRAPHEME_CONTINUATION = /[\p{M}\u200c\u200d\udc00-\udfff]/u;
const UNSPACED_SCRIPT = /[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\u9fff]/;
const QUOTED_TEXT = /“[^”]*”|«[^»]*»|"[^"]*"|\([^)]*\)/g;
const WORD = /\p{L}[\p{L}\p{M}\u200c\u200d]*/gu;
const LANGUAGE_SAMPLE_LENGTH = 2000;
// In units of one stopword.
const MAIN_LANGUAGE_WEIGHT = 1.5;
const LAST_WORD_WEIGHT = 1;
const WORD_SHARE_WEIGHT = 2;

// Moves `offset` by `step` until it separates neither joining letters nor a letter from its combining marks.
function snapToBoundary(text, offset, step) {
  const isJoined = (before, after) =>
    GRAPHEME_CONTINUATION.test(after) ||
    (WORD_CHARACTER.test(before) && WORD_CHARACTER.test(after) && !UNSPACED_SCRIPT.test(after));
  while (offset > 0 && offset < text.length && isJoined(text[offset - 1], text[offset])) offset += step;
  return offset;
}

class TextRenderer {
  #languages;
  #scriptPatterns;
  #stopwords;

  constructor(languages) {
    this.#languages = languages;
    this.#stopwords = new Set(Object.values(languages).flatMap(({ stopwords }) => stopwords.split(" ")));
    this.#scriptPatterns = Object.entries(languages).flatMap(([code, { scripts }]) =>
      scripts.flatMap((script) => {
        try {
          return [[code, new RegExp(`^\\p{Script=${script}}`, "u")]];
        } catch {
          return []; // Packs keep only the first word of a multi-word script name, which RegExp rejects.
        }
      }),
    );
  }

  // Returns the `lang` and `dir` attributes for `line`, or null if it has no letters. In a line of several
  // scripts, borrowed terms may come first and be the majority. The language of the sentence is the one that
  // supplies its stopwords, and usually its last word and the rest of the document.
  detectLocale(line, languageCodes) {
    const sample = line.slice(0, LANGUAGE_SAMPLE_LENGTH).toLowerCase();
    const words = sample.replace(QUOTED_TEXT, " ").match(WORD) ?? sample.match(WORD);
    if (!words) return null;
    const patterns = languageCodes.flatMap((code) => this.#scriptPatterns.filter((entry) => entry[0] === code));
    const candidates = [...Map.groupBy(words, (word) => patterns.find(([, pattern]) => pattern.test(word))?.[0])];
    const [best] = candidates
      .map(([lang = "und", ownWords]) => ({
        lang,
        dir: RIGHT_TO_LEFT.test(ownWords[0]) ? "rtl" : "ltr",
        score:
          ownWords.filter((word) => this.#stopwords.has(word)).length +
          MAIN_LANGUAGE_WEIGHT * (lang === languageCodes[0]) +
          LAST_WORD_WEIGHT * (ownWords.at(-1) === words.at(-1)) +
          (WORD_SHARE_WEIGHT * ownWords.length) / words.length,
      }))
      .sort((a, b) => b.score - a.score);
    return { lang: best.lang, dir: best.dir };
  }

  // Splits `text` at blank lines, and between lines that differ in language or direction.
  #splitParagraphs(text, languageCodes) {
    const paragraphs = [];
    for (const { 0: line, index } of text.matchAll(/[^\n\r\f\u2029]+/g)) {
      if (!line.trim()) continue;
      const last = paragraphs.at(-1);
      const locale = this.detectLocale(line, languageCodes) ??
        last?.locale ?? { lang: languageCodes[0], dir: "auto" };
      const isContinuation =
        last && index === last.end + 1 && last.locale.lang === locale.lang && last.locale.dir === locale.dir;
      if (isContinuation) last.end = index + line.length;
      else paragraphs.push({ start: index, end: index + line.length, locale });
    }
    return paragraphs;
  }

  // Returns an element per paragraph of `text`. `renderHighlight(fragment, activeSpans)` must return the
  // node for a fragment that lies inside one or more of `spans`.
  renderParagraphs(text, languageCodes, spans, renderHighlight) {
    const boundaries = spans
      .filter((span) => span.start < span.end)
      .flatMap((span) => [
        [snapToBoundary(text, span.start, -1), span, "add"],
        [snapToBoundary(text, span.end, 1), span, "delete"],
      ])
      .sort((a, b) => b[0] - a[0]);
    const activeSpans = new Set();
    return this.#splitParagraphs(text, languageCodes).map(({ start, end, locale }) => {
      const paragraph = h("p.prose", locale);
      const { fonts = [], fontSize, lineHeight } = this.#languages[locale.lang] ?? {};
      paragraph.style.fontFamily = [
        ...fonts.map((font) => JSON.stringify(font)),
        "system-ui",
        "sans-serif",
      ].join();
      Object.assign(paragraph.style, { fontSize: `${fontSize}em`, lineHeight });
      for (let offset = start; offset < end;) {
        while (boundaries.length && boundaries.at(-1)[0] <= offset) {
          const [, span, operation] = boundaries.pop();
          activeSpans[operation](span);
        }
        const fragmentEnd = Math.min(end, boundaries.at(-1)?.[0] ?? end);
        const fragment = text.slice(offset, fragmentEnd);
        paragraph.append(activeSpans.size ? renderHighlight(fragment, [...activeSpans]) : fragment);
        offset = fragmentEnd;
      }
      return paragraph;
    });
  }
}
