// Replaces the line breaks that only wrapped a text for another width. The text keeps its length.

// A long line that ends in mid-sentence.
const HARD_WRAP = /\n(?<=.{45}[\p{L}\p{M}\p{Pd},\u060c] ?\n)(?=[\p{L}\p{Pi}\p{Ps}"]|\d{4})/gu;
const LIST_MARKER = /^\s*(?:[•●▪◦‣*–-]|\[\p{Nd}{1,3}\]|\(?(?:\p{Nd}{1,2}|[a-z])[.)])\s/u;
const SENTENCE_END = /[\p{Sentence_Terminal}:][\p{Pf}\p{Pe}"']*\s*$/u;
const MIN_COLUMN_WIDTH = 20;
const NEIGHBOR_LINE_COUNT = 2;

// Returns whether the first word of the next line would not have fitted on `lines[index]`.
function isFullLine(lines, index) {
  const [line, nextLine] = [lines[index], lines[index + 1]];
  const neighbors = lines.slice(Math.max(index - NEIGHBOR_LINE_COUNT, 0), index + NEIGHBOR_LINE_COUNT + 1);
  const columnWidth = Math.max(MIN_COLUMN_WIDTH, ...neighbors.map(({ length }) => length));
  // Letters differ in width, so a full line can have fewer than its neighbors.
  const minFraction = SENTENCE_END.test(line) ? 0.85 : 0.7;
  return line.length + 1 + nextLine.match(/\S*/)[0].length >= minFraction * columnWidth;
}

// `isPaged` says that every line of `text` was wrapped for a page. `isExcerpt` says that its first line may
// be incomplete.
function unwrapLines(text, isPaged, isExcerpt) {
  if (!isPaged) return text.replace(HARD_WRAP, " ");
  const lines = text.split("\n");
  const getSeparator = (line, index) => {
    if (index === lines.length - 1) return "";
    const isWrapped =
      line.trim() &&
      lines[index + 1].trim() &&
      !LIST_MARKER.test(lines[index + 1]) &&
      ((isExcerpt && !index) || isFullLine(lines, index));
    if (!isWrapped) return "\n";
    return /\p{L}-$/u.test(line) ? "\u200b" : " ";
  };
  return lines.map((line, index) => line + getSeparator(line, index)).join("");
}
